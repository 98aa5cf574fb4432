// Checks that a folder's subfolders are its classes.
#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace gatework {

// Why the top subfolders seem to be something else, and the call that reads the classes; or
// nothing. The files' paths are relative to `root`, which is printable.
std::string doubt_class_folders(const std::string& root,
                                std::span<const std::filesystem::path> files);

}  // namespace gatework
