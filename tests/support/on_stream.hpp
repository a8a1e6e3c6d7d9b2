#pragma once

#include <gpuarray/core.hpp>

namespace support {

// What `work` returns, with its operations sent to the stream.
template <class Stream, class Work>
auto on(const Stream& stream, Work work) {
  const gpuarray::stream_scope scope(stream);
  return work();
}

}  // namespace support
