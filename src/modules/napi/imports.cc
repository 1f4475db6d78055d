#include "modules/napi/imports.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "base/fd.h"

namespace spindle::napi {
namespace {

// The functions of libuv that take no loop and no handle. The library is in the process because
// V8's is linked to it, so an addon may use these.
constexpr std::array<std::string_view, 43> kLooplessPrefixes{"uv_available_parallelism",
                                                             "uv_barrier_",
                                                             "uv_buf_init",
                                                             "uv_chdir",
                                                             "uv_clock_gettime",
                                                             "uv_cond_",
                                                             "uv_cpu",
                                                             "uv_cwd",
                                                             "uv_dl",
                                                             "uv_err_name",
                                                             "uv_exepath",
                                                             "uv_free_",
                                                             "uv_get_available_memory",
                                                             "uv_get_constrained_memory",
                                                             "uv_get_free_memory",
                                                             "uv_get_osfhandle",
                                                             "uv_get_total_memory",
                                                             "uv_getrusage",
                                                             "uv_gettimeofday",
                                                             "uv_hrtime",
                                                             "uv_if_",
                                                             "uv_inet_",
                                                             "uv_interface_addresses",
                                                             "uv_ip4_",
                                                             "uv_ip6_",
                                                             "uv_ip_name",
                                                             "uv_key_",
                                                             "uv_loadavg",
                                                             "uv_mutex_",
                                                             "uv_once",
                                                             "uv_open_osfhandle",
                                                             "uv_os_",
                                                             "uv_resident_set_memory",
                                                             "uv_rwlock_",
                                                             "uv_sem_",
                                                             "uv_sleep",
                                                             "uv_strerror",
                                                             "uv_thread_",
                                                             "uv_translate_sys_error",
                                                             "uv_uptime",
                                                             "uv_utf16_",
                                                             "uv_version",
                                                             "uv_wtf8_"};

// A 64-bit ELF file. Whatever lies outside it reads as empty.
class Library {
 public:
  explicit Library(const std::string& path) : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    struct stat status{};
    if (fstat(file_.get(), &status) == 0) size_ = status.st_size;
    for (const Elf64_Ehdr& header : read<Elf64_Ehdr>(0, 1)) {
      const std::string_view identity(reinterpret_cast<const char*>(header.e_ident), EI_NIDENT);
      if (!identity.starts_with(ELFMAG) || identity[EI_CLASS] != ELFCLASS64) return;
      segments_ = read<Elf64_Phdr>(header.e_phoff, header.e_phnum);
    }
    const auto dynamic = std::ranges::find(segments_, Elf64_Word{PT_DYNAMIC}, &Elf64_Phdr::p_type);
    if (dynamic == segments_.end()) return;
    tags_ = read<Elf64_Dyn>(dynamic->p_offset, dynamic->p_filesz / sizeof(Elf64_Dyn));
  }

  // The loader would map the missing part, and the process would die on touching it.
  bool is_cut_short() const {
    return std::ranges::any_of(segments_, [&](const Elf64_Phdr& segment) {
      return segment.p_type == PT_LOAD && !holds(segment.p_offset, segment.p_filesz);
    });
  }

  // Without the weak ones, which a library can do without.
  std::vector<std::string> imports() const {
    const std::vector<char> text = read_table<char>(DT_STRTAB, tag(DT_STRSZ).value_or(0));
    // The second word of either hash table is a count that takes in the undefined symbols.
    const auto hash = read_table<Elf64_Word>(tag(DT_HASH) ? DT_HASH : DT_GNU_HASH, 2);
    std::vector<std::string> names;
    for (const Elf64_Sym& symbol : read_table<Elf64_Sym>(DT_SYMTAB, hash.empty() ? 0 : hash[1])) {
      if (symbol.st_shndx != SHN_UNDEF || ELF64_ST_BIND(symbol.st_info) != STB_GLOBAL ||
          symbol.st_name >= text.size()) {
        continue;
      }
      const auto name = text.begin() + symbol.st_name;
      names.emplace_back(name, std::find(name, text.end(), '\0'));
    }
    return names;
  }

 private:
  bool holds(uint64_t offset, uint64_t count, size_t each = 1) const {
    return offset <= size_ && count <= (size_ - offset) / each;
  }

  template <class T>
  std::vector<T> read(uint64_t offset, uint64_t count) const {
    if (!holds(offset, count, sizeof(T))) return {};
    std::vector<T> items(count);
    const size_t size = count * sizeof(T);
    const ssize_t got = pread(file_.get(), items.data(), size, static_cast<off_t>(offset));
    return std::cmp_equal(got, size) ? items : std::vector<T>();
  }

  std::optional<uint64_t> tag(Elf64_Sxword wanted) const {
    const auto found = std::ranges::find(tags_, wanted, &Elf64_Dyn::d_tag);
    return found != tags_.end() ? std::optional(found->d_un.d_val) : std::nullopt;
  }

  template <class T>
  std::vector<T> read_table(Elf64_Sxword which, uint64_t count) const {
    const std::optional<uint64_t> address = tag(which);
    for (const Elf64_Phdr& segment : segments_) {
      if (address && segment.p_type == PT_LOAD && *address - segment.p_vaddr < segment.p_filesz) {
        return read<T>(*address - segment.p_vaddr + segment.p_offset, count);
      }
    }
    return {};
  }

  Fd file_;
  uint64_t size_ = 0;
  std::vector<Elf64_Phdr> segments_;
  std::vector<Elf64_Dyn> tags_;
};

// V8 is not among these: it is the one that Node has, and an addon may call it beside Node-API.
bool is_node_internal(std::string_view symbol) {
  return symbol == "node_module_register" || symbol.starts_with("_ZN4node") ||
         symbol.starts_with("_ZNK4node") || symbol.starts_with("_ZTVN4node");
}

bool needs_loop(std::string_view symbol) {
  const auto allows = [&](std::string_view prefix) { return symbol.starts_with(prefix); };
  return symbol.starts_with("uv_") && std::ranges::none_of(kLooplessPrefixes, allows);
}

}  // namespace

Result<void> check_imports(const std::string& path) {
  const auto refuse = [&](const std::string& reason) {
    return fail(Error::plain("ERR_DLOPEN_FAILED", "Cannot load " + path + ": " + reason));
  };
  const Library library(path);
  if (library.is_cut_short()) return refuse("the file is incomplete. Install its package again.");
  const std::vector<std::string> imports = library.imports();
  if (const auto found = std::ranges::find_if(imports, is_node_internal); found != imports.end()) {
    return refuse("it is built on Node's C++ internals (it imports " + *found +
                  "), and spindle loads only Node-API addons. A later version of its package may "
                  "be one.");
  }
  if (const auto found = std::ranges::find_if(imports, needs_loop); found != imports.end()) {
    return refuse("it needs libuv's event loop (it imports " + *found +
                  "), and spindle has a loop of its own.");
  }
  return {};
}

}  // namespace spindle::napi
