#pragma once

#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include <gpuarray/distributed/transport.hpp>
#include <gpuarray/shape/dims.hpp>

// Ranks tell each other what they are about to do. All judge the same list, so all throw alike.
namespace GPUARRAY_NAMESPACE::detail {

/// A short name that can cross to another process.
struct label {
  label(const char* name = "") { std::snprintf(text, sizeof text, "%s", name); }
  bool operator==(const label& other) const { return std::strcmp(text, other.text) == 0; }
  friend std::string to_string(const label& of) { return of.text; }

  char text[16] = {};
};

struct payload {
  label dtype = {};
  dims shape = {};
  int peer = 0;  // the root, or the other rank
};

struct intention {
  label name = {};
  label op = {};
  payload sent = {};
  payload received = {};
};

inline void check_rank(const char* name, int rank, int size, bool may_be_none = false) {
  if ((rank < 0 || rank >= size) && (!may_be_none || rank != no_rank)) {
    throw value_error(message(name, ": there is no rank ", rank, " among ", size));
  }
}

inline void check_alike(const label& name, int rank, const payload& a, int other,
                        const payload& b) {
  if (a.shape != b.shape) {
    throw shape_error(message(name, ": rank ", rank, " has shape ", a.shape, " but rank ", other,
                              " has ", b.shape));
  }
  if (a.dtype != b.dtype) {
    throw value_error(
        message(name, ": rank ", rank, " has ", a.dtype, " but rank ", other, " has ", b.dtype));
  }
}

inline void check_pairs(const std::vector<intention>& all) {
  const int size = static_cast<int>(all.size());
  for (int rank = 0; rank < size; ++rank) {
    const int to = all[rank].sent.peer;
    const int from = all[rank].received.peer;
    check_rank("send_receive", to, size, true);
    check_rank("send_receive", from, size, true);
    if (to != no_rank && all[to].received.peer != rank) {
      throw value_error(message("send_receive: rank ", rank, " sends to rank ", to,
                                ", which does not receive from it"));
    }
    if (from != no_rank && all[from].sent.peer != rank) {
      throw value_error(message("send_receive: rank ", rank, " receives from rank ", from,
                                ", which does not send to it"));
    }
    if (to != no_rank) check_alike("send_receive", rank, all[rank].sent, to, all[to].received);
  }
}

inline void check_agreement(const std::vector<intention>& all) {
  const intention& first = all.front();
  const bool in_pairs = first.name == "send_receive";
  for (int rank = 1; rank < static_cast<int>(all.size()); ++rank) {
    const intention& other = all[rank];
    if (other.name != first.name || other.op != first.op) {
      throw value_error(message("communicator: rank 0 calls ", first.name, "(", first.op,
                                ") but rank ", rank, " calls ", other.name, "(", other.op, ")"));
    }
    if (in_pairs) continue;
    check_alike(first.name, 0, first.sent, rank, other.sent);
    if (other.sent.peer != first.sent.peer) {
      throw value_error(message(first.name, ": rank 0 names root ", first.sent.peer, " but rank ",
                                rank, " names ", other.sent.peer));
    }
  }
  if (in_pairs) check_pairs(all);
}

}  // namespace GPUARRAY_NAMESPACE::detail
