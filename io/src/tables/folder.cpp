// Joins the files of a folder or an archive into one table, by the names of their columns.
#include <algorithm>
#include <deque>
#include <filesystem>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "formats.hpp"
#include "gatework/io/limits.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"
#include "keyed_table.hpp"
#include "tables/class_folders.hpp"

namespace gatework {
namespace {

namespace fs = std::filesystem;

struct Folder {
  std::string name;
  std::vector<fs::path> files;  // relative to it
  // Is called for each of them in turn.
  std::function<std::unique_ptr<ByteStream>(const fs::path&)> open;
  std::string doubt;  // that the subfolders are classes
};

// The files under `root` that are not litter, relative to it and in order.
std::vector<fs::path> list_files(const fs::path& root) try {
  std::vector<fs::path> files;
  const auto options = fs::directory_options::follow_directory_symlink;
  for (fs::recursive_directory_iterator entry(root, options), end; entry != end; ++entry) {
    if (is_litter(entry->path().filename().native())) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory()) {
      files.push_back(entry->path().lexically_relative(root));
    }
  }
  std::ranges::sort(files);
  return files;
} catch (const fs::filesystem_error& error) {
  throw Error(fmt::format("{}: cannot list its files: {}", printable(root.native()),
                          error.code().message()));
}

// Removes the folders that all the paths start with, and returns them.
fs::path strip_common_root(std::vector<fs::path>& files) {
  const auto [first, last] = std::ranges::minmax(files);
  const fs::path first_folder = first.parent_path();
  const fs::path last_folder = last.parent_path();
  const auto end = std::ranges::mismatch(first_folder, last_folder).in1;
  fs::path root;
  for (auto part = first_folder.begin(); part != end; ++part) root /= *part;
  if (root.empty()) return root;
  for (fs::path& file : files) file = file.lexically_relative(root);
  return root;
}

class FolderTable final : public KeyedTable {
 public:
  FolderTable(Folder folder, TableOptions options, ExpectedColumns expected)
      : folder_(std::move(folder)),
        options_(std::move(options)),
        expected_(std::move(expected)),
        has_subfolders_(std::ranges::any_of(folder_.files, &fs::path::has_parent_path)) {
    name_ = folder_.name;
    while (waiting_.size() < most_sampled_rows && fetch()) {
    }
    if (columns_.empty()) column_of("text");  // for the broken rows
    if (has_subfolders_) column_of("label");
  }

 private:
  struct Row {
    std::string file;
    std::int64_t line = 0;
    std::string fault;
    std::vector<std::string> fields;
    std::vector<std::size_t> nested;
  };

  const TableRow* read() override {
    if (waiting_.empty() && !fetch()) return nullptr;
    last_ = std::move(waiting_.front());
    waiting_.pop_front();
    name_ = last_.file;
    last_.fields.resize(last_.fault.empty() ? columns_.size() : 0);
    row_ = {
        .fields = last_.fields, .line = last_.line, .fault = last_.fault, .nested = last_.nested};
    return &row_;
  }

  // Adds a row to those that wait. Returns false if none is left.
  bool fetch() {
    while (table_ || next_file_ < folder_.files.size()) {
      if (!table_ && !open_next_file()) return true;
      if (const TableRow* row = table_->next()) {
        waiting_.push_back({table_->name(), row->line, row->fault});
        if (row->fault.empty()) take_fields(*row, waiting_.back());
        return true;
      }
      for (const std::string& warning : table_->warnings()) warn(warning);
      table_.reset();
    }
    return false;
  }

  // If it cannot be opened and may be skipped, it waits as one broken row, and this returns false.
  bool open_next_file() {
    const fs::path& file = folder_.files[next_file_++];
    std::unique_ptr<ByteStream> bytes = folder_.open(file);
    const std::string name = bytes->name();
    try {
      table_ = open_file(std::move(bytes), file, Place::in_folder, options_, expected_);
    } catch (const Error& error) {
      const std::string_view message = error.what();
      if (!options_.skip_bad_bytes || !message.starts_with(name)) throw;
      const std::string_view problem = message.substr(message.find(' ', name.size()) + 1);
      waiting_.push_back({name, 1, fmt::format("the whole file is unread, as {}", problem)});
      return false;
    }
    subfolder_ = file.has_parent_path() ? file.begin()->native() : "";
    places_.clear();
    own_label_.reset();

    // A JSON object may lack a key, and what lies beside the class folders has no label anyway.
    const bool is_loose =
        subfolder_.empty() && (has_subfolders_ || table_->naming() == Naming::none);
    const std::vector<std::string>& names = table_->columns();
    const auto is_text = [this](const std::string& any) { return expected_.is_text(any); };
    if (table_->naming() != Naming::keys && !is_loose && options_.header &&
        !expected_.names.empty() && !names.empty() && std::ranges::none_of(names, is_text)) {
      throw Error(fmt::format("{}: there is no text column among {}{}", table_->name(),
                              excerpts(names),
                              advice("; name one with {}, or pass {} if the first row is data",
                                     {setting::text.name(), setting::no_header.name()})));
    }
    return true;
  }

  // Finds a place for each of the file's columns that has none yet.
  void place_columns() {
    const std::vector<std::string>& names = table_->columns();
    if (places_.size() == names.size()) return;
    for (std::size_t rank = 0; has_subfolders_ && !own_label_ && rank <= expected_.labels.size();
         ++rank) {
      const auto found =
          std::ranges::find(names, rank == 0 ? "label" : expected_.labels[rank - 1], unicode::fold);
      if (found != names.end()) own_label_ = found - names.begin();
    }
    for (std::size_t column = places_.size(); column < names.size(); ++column) {
      places_.push_back(column_of(column == own_label_ ? "label" : names[column]));
    }
  }

  void take_fields(const TableRow& from, Row& to) {
    place_columns();
    const std::size_t label = has_subfolders_ ? column_of("label") : 0;
    to.fields.resize(columns_.size());
    for (std::size_t column = from.fields.size(); column-- > 0;) {
      to.fields[places_[column]] = from.fields[column];
    }
    for (const std::size_t column : from.nested) to.nested.push_back(places_[column]);
    if (subfolder_.empty()) return;
    if (own_label_) return compare_with_subfolder(to.fields[places_[*own_label_]]);
    if (expected_.needs_label && !folder_.doubt.empty()) {
      throw Error(fmt::format("{}: {}", folder_.name, folder_.doubt));
    }
    to.fields[label] = subfolder_;
  }

  void compare_with_subfolder(std::string_view label) {
    if (!expected_.needs_label || !folder_.doubt.empty() || has_compared_) return;
    if (unicode::fold(printable(subfolder_)).contains(unicode::fold(label))) return;
    has_compared_ = true;
    warn(fmt::format(
        "{}: a file's own label, here {}, is used in place of its folder's name; to label by "
        "folder, name each as in {}={}/{}",
        table_->name(), excerpt(label), printable(subfolder_), folder_.name,
        printable(subfolder_)));
  }

  void warn(std::string warning) {
    constexpr std::size_t most_warnings = 20;
    if (warnings_.size() == most_warnings) warning = folder_.name + ": more files draw warnings";
    if (warnings_.size() <= most_warnings) warnings_.push_back(std::move(warning));
  }

  Folder folder_;
  TableOptions options_;
  ExpectedColumns expected_;
  bool has_subfolders_;
  bool has_compared_ = false;
  std::size_t next_file_ = 0;

  // Of the file that is open.
  Table table_;
  std::string subfolder_;
  std::vector<std::size_t> places_;  // of its columns among all
  std::optional<std::size_t> own_label_;

  std::deque<Row> waiting_;
  Row last_;
};

}  // namespace

Table open_folder(const std::string& path, const TableOptions& options,
                  const ExpectedColumns& expected) {
  const fs::path root = path;
  Folder folder = {printable(path), list_files(root), [root](const fs::path& file) {
                     return std::make_unique<ByteStream>(root / file);
                   }};
  while (folder.name.size() > 1 && folder.name.ends_with('/')) folder.name.pop_back();
  folder.doubt = doubt_class_folders(folder.name, folder.files);
  return std::make_unique<FolderTable>(std::move(folder), options, expected);
}

Table open_packed_folder(const std::string& path, const TableOptions& options,
                         const ExpectedColumns& expected) {
  Folder folder = {printable(path)};
  ByteStream listed(path);
  do {
    if (folder.files.size() == max_packed_files) listed.fail(too_many_packed_files);
    folder.files.push_back(fs::path(listed.archive()->member()).lexically_normal().relative_path());
  } while (listed.archive()->next_member());
  if (folder.files.size() == 1) return nullptr;

  const fs::path root = strip_common_root(folder.files);
  // Files side by side are as likely Fake.csv and True.csv, or train.csv and test.csv, as one
  // table.
  if (std::ranges::none_of(folder.files, &fs::path::has_parent_path)) {
    const std::vector<std::string> names(folder.files.begin(), folder.files.end());
    listed.fail(fmt::format(
        "the archive holds more than one file, {}, and no class folders; unpack it and name the "
        "files to read",
        excerpts(names)));
  }
  folder.doubt = doubt_class_folders(root.empty() ? "." : printable(root.native()), folder.files);
  if (!folder.doubt.empty()) folder.doubt += "; unpack the archive first";
  folder.open = [packed = std::make_shared<ByteStream>(path),
                 is_first = true](const fs::path& /*file*/) mutable {
    Archive* archive = packed->archive();
    if (archive == nullptr || (!std::exchange(is_first, false) && !archive->next_member())) {
      packed->fail("the archive changed while it was read");
    }
    return std::make_unique<ByteStream>([packed] { return packed->archive()->read(); },
                                        packed->name() + "/" + printable(archive->member()));
  };
  return std::make_unique<FolderTable>(std::move(folder), options, expected);
}

}  // namespace gatework
