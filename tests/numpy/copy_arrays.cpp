// For read_back.py: copies each member of FOLDER/input.npz to a .npy file and to two archives,
// and FOLDER/input.safetensors to copy.safetensors.
#include <filesystem>
#include <string>

#include <gpuarray/io/npz_reader.hpp>
#include <gpuarray/io/npz_writer.hpp>
#include <gpuarray/io/save.hpp>
#include <gpuarray/safetensors.hpp>

namespace ga = gpuarray;

namespace {

template <class... Types, class Reader, class Use>
void for_each_array(const Reader& input, const Use& use) {
  for (const std::string& name : input.names()) {
    const auto use_if = [&]<class T>(T) {
      if (input.info(name).dtype == ga::detail::dtype_name<T>()) {
        use(name, input.template load<T>(name));
      }
    };
    (use_if(Types{}), ...);
  }
}

template <class... Types>
void copy_all(const std::filesystem::path& folder) {
  ga::npz_writer stored(folder / "stored.npz");
  ga::npz_writer deflated(folder / "deflated.npz", ga::compression::deflated);
  for_each_array<Types..., ga::complex128>(ga::npz_reader(folder / "input.npz"),
                                           [&](const std::string& name, const auto& array) {
                                             ga::save(folder / (name + ".npy"), array);
                                             stored.add(name, array);
                                             deflated.add(name, array);
                                           });
  stored.close();
  deflated.close();

  const ga::safetensors_reader tensors(folder / "input.safetensors");
  ga::safetensors_writer copy(folder / "copy.safetensors", tensors.metadata());
  for_each_array<Types..., ga::bfloat16>(
      tensors, [&](const std::string& name, const auto& array) { copy.add(name, array); });
  copy.close();
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) return 2;
  copy_all<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
           std::uint32_t, std::uint64_t, ga::half, float, double, ga::complex64>(arguments[1]);
}
