// Unpacks a compressed file, or an archive of several, as its bytes arrive.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct archive;

namespace gatework {

// Gives bytes piece by piece, each valid until the next call, and nothing at their end.
using ByteSource = std::function<std::string_view()>;

// Whether a path inside a folder or an archive is one that systems leave beside data, such as
// ._news.csv, __MACOSX/ or _SUCCESS.
bool is_litter(std::string_view path);

class Archive {
 public:
  // Whether a file that starts so is packed.
  static bool recognises(std::string_view head);

  // Opens the first member. `source` starts with `head`. `descriptor` is the file's, or -1 if it
  // has none, as 7-Zip needs to seek.
  Archive(std::string name, std::string_view head, ByteSource source, int descriptor);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive();

  // The path of the open member. It is empty for a file that is only compressed.
  [[nodiscard]] const std::string& member() const { return member_; }
  // The member's next bytes, as a ByteSource gives them.
  std::string_view read();
  // Passes over folders and litter. Returns false if no member is left.
  bool next_member();

  // A workbook, or another such file, is a zip archive too.
  [[nodiscard]] bool is_office_document() const { return is_office_document_; }

 private:
  class Gunzip;

  void open();
  [[noreturn]] void fail(std::string_view problem) const;
  [[noreturn]] void fail_to_unpack() const;

  std::string name_;
  ByteSource source_;
  int descriptor_;
  std::unique_ptr<Gunzip> gunzip_;  // between the source and `reader_`, which may find a tar inside
  std::unique_ptr<archive, int (*)(archive*)> reader_;
  std::vector<char> unpacked_;
  std::string member_;
  bool is_office_document_ = false;
};

}  // namespace gatework
