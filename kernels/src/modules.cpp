#include "gatework/kernels/modules.hpp"

#include <filesystem>

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

namespace fs = std::filesystem;

fs::path own_folder() {
  Dl_info symbol = {};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_folder), &symbol, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  const bool is_library = object != nullptr && *object->l_name != 0;
  std::error_code unknown;
  return fs::canonical(is_library ? object->l_name : "/proc/self/exe", unknown).parent_path();
}

}  // namespace

std::string find_module(const char* name) {
  const fs::path own = own_folder();
  for (const fs::path& folder : {own, own / MODULES_FROM_PROGRAM}) {
    std::error_code unreadable;
    if (folder.is_absolute() && fs::exists(folder / name, unreadable)) return folder / name;
  }
  // Programs that link gatework's libraries have its modules' folder on their own search path.
  return dlopen(name, RTLD_LAZY) == nullptr ? "" : name;
}

void* load_module(const std::string& path, const char* function, bool export_symbols) {
  void* library = dlopen(path.c_str(), RTLD_NOW | (export_symbols ? RTLD_GLOBAL : RTLD_LOCAL));
  void* entry = library == nullptr ? nullptr : dlsym(library, function);
  if (entry == nullptr) throw Error(fmt::format("a module cannot be loaded: {}", dlerror()));
  return entry;
}

}  // namespace gatework
