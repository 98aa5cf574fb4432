#include "gatework/core/safetensors.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <fstream>

#include <fcntl.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "digest.hpp"
#include "gatework/core/replacement_file.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little, "the format is little-endian");
constexpr std::size_t prefix_size = sizeof(std::uint64_t);
constexpr std::size_t hash_size = sizeof(XXH128_canonical_t);
constexpr const char* checksum_name = "checksum";
constexpr const char* metadata_name = "__metadata__";

// The file of a ReplacementFile, with a running hash.
class HashedOutput {
 public:
  explicit HashedOutput(const std::string& path) : file_(path) {}

  template <class T>
  void write(std::span<const T> values) {
    digest_.add(values);
    file_.write(std::as_bytes(values));
  }

  // In pieces that stay in the cache while they are copied, hashed and written.
  void write(const Tensor& tensor) {
    const Index piece = std::max<Index>(1, (64 << 10) / tensor.columns());
    for (Index first = 0; first < tensor.rows(); first += piece) {
      const Index rows = std::min(piece, tensor.rows() - first);
      write<float>(download(tensor.backend(), tensor.view().row_range(first, rows)));
    }
  }

  void finish_with_hash(bool sync) {
    const XXH128_canonical_t hash = digest_.bytes();
    file_.write(std::as_bytes(std::span(hash.digest)));
    file_.commit(sync);
  }

 private:
  ReplacementFile file_;
  Digest digest_;
};

bool ends_with_own_hash(std::span<const char> file) {
  if (file.size() < hash_size) return false;
  Digest digest;
  digest.add(file.first(file.size() - hash_size));
  return std::memcmp(digest.bytes().digest, file.last(hash_size).data(), hash_size) == 0;
}

}  // namespace

void SafetensorsWriter::add(const Parameters& parameters) {
  for (const Parameter& parameter : parameters) add(parameter.name(), parameter.values());
}

std::pair<std::string, Index> SafetensorsWriter::lay_out() const {
  Json header = {{metadata_name, metadata_}};
  Index end = 0;
  const auto list = [&](const std::string& name, const char* type, const std::vector<Index>& shape,
                        Index bytes) {
    header[name] = {{"dtype", type}, {"shape", shape}, {"data_offsets", {end, end + bytes}}};
    end += bytes;
  };
  // Floats first, after a header padded with spaces, so that they are aligned.
  for (const auto& [name, tensor] : tensors_) {
    list(name, "F32", {tensor->rows(), tensor->columns()},
         tensor->rows() * tensor->columns() * sizeof(float));
  }
  for (const auto& [name, values] : floats_) {
    list(name, "F32", {std::ssize(values)}, values.size_bytes());
  }
  for (const auto& [name, text] : texts_) list(name, "U8", {std::ssize(text)}, std::ssize(text));
  list(checksum_name, "U8", {hash_size}, hash_size);
  std::string text = header.dump(-1, ' ', false, Json::error_handler_t::replace);
  text.resize(divide_up(std::ssize(text), 8) * 8, ' ');
  return {text, end};
}

Index SafetensorsWriter::size() const {
  const auto [header, data_size] = lay_out();
  return prefix_size + header.size() + data_size;
}

void SafetensorsWriter::write(const std::string& path, bool sync) const {
  const std::string header = lay_out().first;
  const std::uint64_t header_size = header.size();
  HashedOutput output(path);
  output.write(std::span(&header_size, 1));
  output.write<char>(header);
  for (const auto& [name, tensor] : tensors_) output.write(*tensor);
  for (const auto& [name, values] : floats_) output.write(values);
  for (const auto& [name, text] : texts_) output.write<char>(text);
  output.finish_with_hash(sync);
}

bool SafetensorsFile::starts_like_one(const std::string& path) {
  char start[prefix_size + 1] = {};
  std::ifstream(path, std::ios::binary).read(start, sizeof start);
  return start[prefix_size - 1] == 0 && start[prefix_size] == '{';
}

SafetensorsFile::SafetensorsFile(std::string path, std::string remedy)
    : path_(std::move(path)), remedy_(std::move(remedy)) {
  map_file();
  std::uint64_t header_size = 0;
  std::memcpy(&header_size, bytes_.data(), prefix_size);
  const std::span<const char> rest = bytes_.subspan(prefix_size);
  if (header_size > rest.size()) fail("it is cut off inside its header");
  if (header_size > 100'000'000) fail("its header is past the format's limit of 100 MB");
  try {
    read_header({rest.data(), header_size}, rest.subspan(header_size));
  } catch (const Json::exception&) {
    fail("its header is not the JSON that the format calls for");
  }
  if (has_checksum() && !ends_with_own_hash(bytes_)) {
    fail("its checksum does not match, so it has been altered since it was written");
  }
}

void SafetensorsFile::map_file() {
  struct stat status = {};
  const auto cannot_read = [this] {
    return Error(fmt::format("cannot read {}: {}", path_, std::strerror(errno)));
  };
  if (stat(path_.c_str(), &status) != 0 || access(path_.c_str(), R_OK) != 0) throw cannot_read();
  if (!S_ISREG(status.st_mode) || !starts_like_one(path_)) {
    throw Error(fmt::format("{} is not a model: it is not a safetensors file", path_));
  }
  const std::size_t size = status.st_size;
  const int descriptor = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (descriptor >= 0) close(descriptor);
  if (data == MAP_FAILED) throw cannot_read();
  mapping_.reset(static_cast<const char*>(data), [data, size](const char*) { munmap(data, size); });
  bytes_ = {mapping_.get(), size};
}

void SafetensorsFile::read_header(std::string_view header, std::span<const char> data) {
  const Json json = Json::parse(header, [this](int depth, Json::parse_event_t, Json&) {
    if (depth > 3) fail("its header is nested too deeply");
    return true;
  });
  std::vector<std::pair<Index, Index>> ranges;
  for (const auto& [name, value] : json.items()) {
    if (name == metadata_name) {
      value.get_to(metadata_);
      continue;
    }
    const auto [begin, end] = value.at("data_offsets").get<std::pair<Index, Index>>();
    if (begin < 0 || end < begin) fail("a tensor's offsets are impossible");
    if (end > std::ssize(data)) fail("it is cut off before the end of its tensors");
    ranges.emplace_back(begin, end);
    entries_[name] = {value.at("dtype").get<std::string>(),
                      value.at("shape").get<std::vector<Index>>(),
                      data.subspan(begin, end - begin)};
  }
  std::ranges::sort(ranges);
  Index covered = 0;
  for (const auto& [begin, end] : ranges) covered = begin == covered ? end : -1;
  if (covered != std::ssize(data)) fail("its tensors overlap, or leave bytes unaccounted for");
}

bool SafetensorsFile::has_checksum() const { return entries_.contains(checksum_name); }

std::string SafetensorsFile::metadata(const std::string& key) const {
  const auto found = metadata_.find(key);
  return found == metadata_.end() ? "" : found->second;
}

const SafetensorsFile::Entry& SafetensorsFile::entry(const std::string& name,
                                                     std::string_view type) const {
  const auto found = entries_.find(name);
  if (found == entries_.end() || found->second.type != type) {
    fail(fmt::format("it has no {} tensor named {}", type, name));
  }
  const Entry& entry = found->second;
  const std::size_t element = type == "F32" ? sizeof(float) : 1;
  double bytes = element;  // a double cannot wrap around
  for (const Index extent : entry.shape) bytes *= static_cast<std::uint64_t>(extent);
  if (bytes != entry.bytes.size() || (entry.bytes.data() - bytes_.data()) % element != 0) {
    fail(fmt::format("the bytes of {} do not match its shape, or are not aligned", name));
  }
  return entry;
}

std::string_view SafetensorsFile::text(const std::string& name) const {
  const std::span<const char> bytes = entry(name, "U8").bytes;
  return {bytes.data(), bytes.size()};
}

std::span<const float> SafetensorsFile::floats(const std::string& name) const {
  const std::span<const char> bytes = entry(name, "F32").bytes;
  return {reinterpret_cast<const float*>(bytes.data()), bytes.size() / sizeof(float)};
}

void SafetensorsFile::load(const std::string& name, Tensor& tensor) const {
  const std::vector<Index>& shape = entry(name, "F32").shape;
  if (shape != std::vector{tensor.rows(), tensor.columns()}) {
    fail(fmt::format("{} is {}, where the network needs {} x {}", name, fmt::join(shape, " x "),
                     tensor.rows(), tensor.columns()));
  }
  tensor.upload(floats(name));
}

void SafetensorsFile::load(Parameters& parameters) const {
  for (Parameter& parameter : parameters) load(parameter.name(), parameter.change());
}

void SafetensorsFile::fail(std::string_view problem) const {
  throw Error(fmt::format("{} is damaged: {}; {}", path_, problem, remedy_));
}

}  // namespace gatework
