// Some columns of one or more tables, held as text. What they mean is decided once all are read.
#pragma once

#include <string>
#include <vector>

#include "gatework/core/large_vector.hpp"
#include "gatework/io/header.hpp"
#include "gatework/io/reading.hpp"
#include "gatework/kernels/view.hpp"

namespace gatework {

// The uses that a row can be put to.
enum class Part : std::uint8_t { train, valid, test };

class Frame {
 public:
  struct Request {
    std::vector<std::string> columns;  // by name, or by number from 1
    bool keeps_all = false;
    bool is_for_model = false;  // the names are a model's, so no setting can change them
  };

  // Reads the files of every part. It keeps those columns, and any that may hold the time. Later
  // files are matched to the first by their columns' names.
  Frame(const DataSources& sources, Request request);

  [[nodiscard]] Index rows() const { return std::ssize(lines_); }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] bool is_for_model() const { return request_.is_for_model; }
  [[nodiscard]] Header header() const { return {files_.front().name, names_}; }
  // Throws unless every file has it.
  [[nodiscard]] Index column(const std::string& name, Setting named_by) const;
  [[nodiscard]] std::vector<Index> columns(std::span<const std::string> names,
                                           Setting named_by) const;
  // In NFC, and without outer spaces. It is empty in a column that was not kept.
  [[nodiscard]] std::string_view cell(Index column, Index row) const;
  // Whether it is an empty line, or has only separators.
  [[nodiscard]] bool is_blank(Index row) const { return is_blank_[row]; }

  [[nodiscard]] Index file_number(Index row) const;
  [[nodiscard]] const std::string& file_of(Index row) const {
    return files_[file_number(row)].name;
  }
  [[nodiscard]] char delimiter_of(Index row) const { return files_[file_number(row)].delimiter; }
  [[nodiscard]] Part part_of(Index row) const { return files_[file_number(row)].part; }
  [[nodiscard]] std::int64_t line_of(Index row) const { return lines_[row]; }
  // file:line
  [[nodiscard]] std::string place(Index row) const;
  [[noreturn]] void fail(Index row, std::string_view problem) const;

  ReadReport report;

 private:
  struct Cells {
    bool is_kept = false;
    std::string lacking_in;  // a file that has no such column
    LargeVector<char> letters;
    LargeVector<std::size_t> starts = {0};
  };
  struct File {
    std::string name;
    Part part;
    Index first_row;
    char delimiter;
  };

  void read(const std::string& path, Part part, const ReadOptions& options);
  void choose_columns(const TableReader& table, const TableRow& first);
  // For each of its columns, the table's, or -1.
  std::vector<Index> match_columns(const TableReader& table);
  void add(const TableRow& row, std::span<const Index> places);

  Request request_;
  std::vector<std::string> names_;
  std::vector<Cells> cells_;
  std::vector<File> files_;
  LargeVector<std::int64_t> lines_;
  std::vector<bool> is_blank_;
};

}  // namespace gatework
