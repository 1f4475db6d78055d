// The build's own program: it makes the image that spindle embeds, and the bindings' declarations.
//
//   image_builder snapshot UNITS_FOLDER OUT     the units, with the start-up snapshot
//   image_builder caches IMAGE OUT              that image, with a code cache for each unit
//   image_builder declarations OUT_FOLDER
//
// The first two are separate runs because a cache is valid only for the snapshot it was made on.
#include <v8-script.h>

#include <cstdio>
#include <deque>
#include <filesystem>
#include <fstream>

#include "base/whole_file.h"
#include "engine/binding_table.h"
#include "engine/engine.h"
#include "engine/realm.h"
#include "engine/source_excerpt.h"
#include "engine/units.h"

namespace spindle {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void give_up(const std::string& reason) {
  std::fprintf(stderr, "%s\n", reason.c_str());
  std::quick_exit(1);
}

template <class T>
T must(Result<T> result) {
  if (!result) give_up(result.error().message());
  return std::move(*result);
}

void save(const fs::path& path, const std::string& contents) {
  if (!(std::ofstream(path, std::ios::binary) << contents).flush()) {
    give_up("Cannot write " + path.string());
  }
}

void add_snapshot(const fs::path& folder, const fs::path& out) {
  std::deque<std::string> texts;
  std::vector<Image::Unit> units;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() != ".js") continue;
    const fs::path name = entry.path().lexically_relative(folder).replace_extension();
    units.push_back({.id = texts.emplace_back("#" + name.string()),
                     .source = texts.emplace_back(must(read_whole_file(entry.path()))),
                     .cache = {}});
  }
  Engine::start(Image(texts.emplace_back(Image::pack(units))), all_bindings());
  const std::string snapshot = must(Realm::build_snapshot());
  units.push_back({.id = Image::kSnapshotId, .source = {}, .cache = snapshot});
  save(out, Image::pack(units));
  std::quick_exit(0);
}

void add_caches(const fs::path& input, const fs::path& out) {
  const std::string packed = must(read_whole_file(input));
  const Image image(packed);
  Engine::start(image, all_bindings());
  const std::unique_ptr<Realm> realm = must(Realm::create({}));
  std::vector<Image::Unit> units;
  for (size_t index = 0; index < image.size(); ++index) {
    Image::Unit& unit = units.emplace_back(image.at(index));
    if (unit.id == Image::kSnapshotId || unit.id.starts_with("#asset/")) continue;
    const v8::HandleScope handles(realm->isolate());
    const v8::TryCatch catcher(realm->isolate());
    v8::Local<v8::Function> body;
    if (!compile_unit(*realm, unit).ToLocal(&body)) give_up(describe_caught(*realm, catcher));
    const auto* cache = v8::ScriptCompiler::CreateCodeCacheForFunction(body);
    unit.cache = {reinterpret_cast<const char*>(cache->data), static_cast<size_t>(cache->length)};
  }
  save(out, Image::pack(units));
  std::quick_exit(0);
}

void write_declarations(const fs::path& folder) {
  fs::remove_all(folder);
  fs::create_directories(folder);
  for (const js::Module* module : all_bindings()) {
    save(folder / (std::string(module->name) + ".d.ts"), js::declarations(*module, all_bindings()));
  }
}

}  // namespace
}  // namespace spindle

int main(int count, char** words) {
  const std::vector<std::string> arguments(words + 1, words + count);
  if (count == 4 && arguments[0] == "snapshot") spindle::add_snapshot(arguments[1], arguments[2]);
  if (count == 4 && arguments[0] == "caches") spindle::add_caches(arguments[1], arguments[2]);
  if (count != 3 || arguments[0] != "declarations") spindle::give_up("Unknown command");
  spindle::write_declarations(arguments[1]);
}
