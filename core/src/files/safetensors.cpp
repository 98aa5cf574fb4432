#include "gatework/core/safetensors.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <ranges>

#include <Eigen/Core>
#include <fcntl.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gatework/core/digest.hpp"
#include "gatework/core/replacement_file.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little, "the format is little-endian");
constexpr std::size_t prefix_size = sizeof(std::uint64_t);
constexpr std::size_t hash_size = sizeof(Digest::Bytes);
constexpr const char* checksum_name = "checksum";
constexpr const char* metadata_name = "__metadata__";

bool ends_with_own_hash(std::span<const char> file) {
  if (file.size() < hash_size) return false;
  Digest digest;
  digest.add(file.first(file.size() - hash_size));
  return std::memcmp(digest.bytes().data(), file.last(hash_size).data(), hash_size) == 0;
}

// 0 for a type that is never read.
std::size_t size_of(std::string_view type) {
  if (type == "F16" || type == "BF16") return 2;
  if (type == "F32") return 4;
  if (type == "F64") return 8;
  return type == "U8" ? 1 : 0;
}

// The format does not promise that the bytes are aligned.
template <class Number>
std::vector<float> widen(std::span<const char> bytes) {
  std::vector<float> values(bytes.size() / sizeof(Number));
  for (std::size_t at = 0; at < values.size(); ++at) {
    Number number;
    std::memcpy(static_cast<void*>(&number), &bytes[at * sizeof number], sizeof number);
    values[at] = static_cast<float>(number);
  }
  return values;
}

// Zeros stand for any that the file lacks.
std::string first_bytes(const std::string& path) {
  std::string start(32, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start;
}

bool starts_like_safetensors(const std::string& path) {
  const std::string start = first_bytes(path);
  return start[prefix_size - 1] == 0 && start[prefix_size] == '{';
}

}  // namespace

void SafetensorsWriter::add(const Parameters& parameters) {
  for (const Parameter& parameter : parameters) add(parameter.name(), parameter.values());
}

void SafetensorsWriter::add_part(const std::string& prefix, SafetensorsWriter part) {
  const auto take = [&prefix](auto& from, auto& to) {
    for (auto& [name, value] : from) to.insert(to.end(), {prefix + name, std::move(value)});
  };
  take(part.metadata_, metadata_);
  take(part.tensors_, tensors_);
  take(part.floats_, floats_);
  take(part.arrays_, arrays_);
  take(part.texts_, texts_);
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
  for (const auto& [name, array] : arrays_) {
    list(name, "F32", array.first, array.second.size() * sizeof(float));
  }
  for (const auto& [name, text] : texts_) list(name, "U8", {std::ssize(text)}, std::ssize(text));
  if (has_checksum_) list(checksum_name, "U8", {hash_size}, hash_size);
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
  ReplacementFile file(path);
  Digest digest;
  const auto put = [&](const auto& values) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(values));
    digest.add(bytes);
    file.write(bytes);
  };
  put(std::array{std::uint64_t{header.size()}});
  put(header);
  for (const auto& [name, tensor] : tensors_) {
    // In pieces that stay in the cache while they are copied, hashed and written.
    const Index piece = std::max<Index>(1, (64 << 10) / tensor->columns());
    for (Index first = 0; first < tensor->rows(); first += piece) {
      const Index rows = std::min(piece, tensor->rows() - first);
      put(download(tensor->backend(), tensor->view().row_range(first, rows)));
    }
  }
  for (const auto& [name, values] : floats_) put(values);
  for (const auto& [name, array] : arrays_) put(array.second);
  for (const auto& [name, text] : texts_) put(text);
  if (has_checksum_) put(digest.bytes());
  file.commit(sync);
}

SafetensorsFile::SafetensorsFile(std::string path, std::string remedy)
    : path_(std::move(path)), remedy_(std::move(remedy)) {
  open_header();
  if (has_checksum() && !ends_with_own_hash(bytes_)) {
    fail("its checksum does not match, so it has been altered since it was written");
  }
}

std::string SafetensorsFile::peek(const std::string& path, const std::string& key) try {
  SafetensorsFile file;
  file.path_ = path;
  file.open_header();
  return file.metadata(key);
} catch (const Error&) {
  return {};
}

void SafetensorsFile::open_header() {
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
}

void SafetensorsFile::map_file() {
  struct stat status = {};
  const auto cannot_read = [this] {
    return Error(fmt::format("cannot read {}: {}", path_, std::strerror(errno)));
  };
  if (stat(path_.c_str(), &status) != 0 || access(path_.c_str(), R_OK) != 0) throw cannot_read();
  if (!S_ISREG(status.st_mode) || !starts_like_safetensors(path_)) {
    if (S_ISREG(status.st_mode) && first_bytes(path_).starts_with("version https://git-lfs")) {
      throw Error(fmt::format(
          "{} is a Git LFS pointer, not the model; fetch the model with `git lfs pull`", path_));
    }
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
      if (!value.is_null()) value.get_to(metadata_);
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

// Another program's tensor may have that name. Ours is 16 bytes at the very end.
bool SafetensorsFile::has_checksum() const {
  const auto found = entries_.find(checksum_name);
  return found != entries_.end() && found->second.type == "U8" &&
         found->second.bytes.size() == hash_size &&
         std::to_address(found->second.bytes.end()) == std::to_address(bytes_.end());
}

std::string SafetensorsFile::metadata(const std::string& key) const {
  const auto found = metadata_.find(key);
  return found == metadata_.end() ? "" : found->second;
}

std::vector<std::string> SafetensorsFile::names() const {
  return std::ranges::to<std::vector>(std::views::keys(entries_));
}

SafetensorsFile SafetensorsFile::part(const std::string& prefix) const {
  SafetensorsFile part = *this;
  const auto take = [&prefix](const auto& from, auto& to) {
    to.clear();
    for (const auto& [name, value] : from) {
      if (name.starts_with(prefix)) to[name.substr(prefix.size())] = value;
    }
  };
  take(metadata_, part.metadata_);
  take(entries_, part.entries_);
  return part;
}

const SafetensorsFile::Entry& SafetensorsFile::entry(const std::string& name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) fail(fmt::format("it has no tensor named {}", name));
  const Entry& entry = found->second;
  const std::size_t element = size_of(entry.type);
  if (element == 0) {
    throw Error(fmt::format("{}: {} is of the type {}, and weights must be F64, F32, F16 or BF16",
                            path_, name, entry.type));
  }
  double bytes = element;  // a double cannot wrap around
  for (const Index extent : entry.shape) bytes *= static_cast<std::uint64_t>(extent);
  if (bytes != entry.bytes.size())
    fail(fmt::format("the bytes of {} do not match its shape", name));
  return entry;
}

const SafetensorsFile::Entry& SafetensorsFile::entry(const std::string& name,
                                                     std::string_view type) const {
  const Entry& found = entry(name);
  if (found.type != type || (found.bytes.data() - bytes_.data()) % size_of(type) != 0) {
    fail(fmt::format("{} is not an aligned {} tensor", name, type));
  }
  return found;
}

const std::vector<Index>& SafetensorsFile::shape(const std::string& name) const {
  return entry(name).shape;
}

void SafetensorsFile::require_shape(const std::string& name,
                                    const std::vector<Index>& wanted) const {
  if (shape(name) == wanted) return;
  fail(fmt::format("{} is {}, where the model needs {}", name, fmt::join(shape(name), " x "),
                   fmt::join(wanted, " x ")));
}

std::vector<float> SafetensorsFile::copy(const std::string& name,
                                         const std::vector<Index>& shape) const {
  require_shape(name, shape);
  const Entry& found = entry(name);
  if (found.type == "F16") return widen<Eigen::half>(found.bytes);
  if (found.type == "BF16") return widen<Eigen::bfloat16>(found.bytes);
  if (found.type == "F64") return widen<double>(found.bytes);
  if (found.type != "F32") fail(name + " does not hold floats");
  return widen<float>(found.bytes);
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
  require_shape(name, {tensor.rows(), tensor.columns()});
  tensor.upload(floats(name));
}

void SafetensorsFile::load(Parameters& parameters) const {
  for (Parameter& parameter : parameters) load(parameter.name(), parameter.change());
}

void SafetensorsFile::check_replaceable(const std::string& path, std::string_view format,
                                        std::string_view kind) {
  constexpr std::size_t searched_bytes = 16 << 20;
  std::error_code missing;
  const bool has_header =
      std::filesystem::is_regular_file(path, missing) && starts_like_safetensors(path);
  gatework::check_replaceable(path, fmt::format(R"("format":"{}")", format), kind,
                              has_header ? searched_bytes : 0);
}

void SafetensorsFile::fail(std::string_view problem) const {
  throw Error(fmt::format("{} is damaged: {}; {}", path_, problem, remedy_));
}

}  // namespace gatework
