#include "doctor/profile.h"

#include <nlohmann/json.hpp>

#include "base/paths.h"
#include "base/plain_text.h"

namespace spindle::doctor {
namespace {

using Json = nlohmann::json;

constexpr size_t kMostNodes = 100000;
constexpr size_t kMostSamplesInTimeline = 500000;

struct Flame {
  double seconds = 0;
  bool is_users = false;
  std::map<std::string, Flame> children;
};

std::string flame_json(const std::string& name, const Flame& flame, double least) {
  std::vector<std::string> children;
  for (const auto& [child_name, child] : flame.children) {
    if (child.seconds >= least) children.push_back(flame_json(child_name, child, least));
  }
  return JsonObject()
      .text("name", name)
      .number("value", std::round(flame.seconds * 1e4) / 10)
      .raw("own", flame.is_users ? "true" : "false")
      .raw("children", json_array(children, std::identity()))
      .done();
}

}  // namespace

size_t Profile::child_of(size_t parent, const monitor::Frame& frame) {
  const std::pair place(parent, frame.function + "\n" + frame.site());
  if (const auto known = by_place_.find(place); known != by_place_.end()) return known->second;
  if (nodes_.size() == kMostNodes) return parent;
  nodes_[parent].children.push_back(nodes_.size());
  nodes_.push_back({.frame = frame, .parent = parent});
  return by_place_[place] = nodes_.size() - 1;
}

void Profile::add(const Json& profile) {
  if (!profile.contains("nodes") || !profile.contains("samples") || !profile.contains("timeDeltas"))
    return;
  // V8 lists a node before its children, and the root first.
  std::map<int, size_t> parents;
  std::map<int, size_t> merged;
  for (const Json& node : profile["nodes"]) {
    const int id = node.value("id", 0);
    const Json call = node.value("callFrame", Json::object());
    const monitor::Frame frame{
        call.value("functionName", ""), monitor::path_of_script(call.value("url", "")),
        call.value("lineNumber", -1) + 1, call.value("columnNumber", -1) + 1};
    merged[id] = parents.contains(id) ? child_of(parents[id], frame) : 0;
    for (const Json& child : node.value("children", Json::array()))
      parents[child.get<int>()] = merged[id];
  }
  const Json& samples = profile["samples"];
  const Json& deltas = profile["timeDeltas"];
  for (size_t index = 0; index < std::min(samples.size(), deltas.size()); ++index) {
    // A long gap is the sampler's own absence, which the sample after it should not answer for.
    constexpr int64_t kLongestGap = 20000;
    const auto microseconds =
        static_cast<uint32_t>(std::clamp<int64_t>(deltas[index].get<int64_t>(), 0, kLongestGap));
    const size_t place = merged[samples[index].get<int>()];
    nodes_[place].self_seconds += microseconds / 1e6;
    ++nodes_[place].hits;
    if (timeline_.size() < kMostSamplesInTimeline) timeline_.emplace_back(place, microseconds);
  }
}

void Profile::for_each_stack(
    const std::function<void(const monitor::Stack&, double)>& visit) const {
  for (size_t index = 1; index < nodes_.size(); ++index) {
    // Time outside JavaScript is mostly the wait for events.
    if (nodes_[index].hits == 0 || nodes_[index].frame.function == "(program)" ||
        nodes_[index].frame.function == "(idle)")
      continue;
    monitor::Stack stack;
    for (size_t at = index; at != 0; at = nodes_[at].parent) stack.push_back(nodes_[at].frame);
    visit(stack, nodes_[index].self_seconds);
  }
}

std::string Profile::to_cpuprofile() const {
  const auto id_of = [](size_t index) { return std::to_string(index + 1); };
  const auto node_json = [&](const Node& node) {
    const monitor::Frame& frame = node.frame;
    const std::string call =
        JsonObject()
            .text("functionName", frame.function)
            .text("scriptId", "0")
            .text("url", frame.file.starts_with('/') ? paths::to_url(frame.file) : frame.file)
            .number("lineNumber", frame.line - 1)
            .number("columnNumber", frame.column - 1)
            .done();
    return JsonObject()
        .raw("id", id_of(&node - nodes_.data()))
        .raw("callFrame", call)
        .raw("hitCount", std::to_string(node.hits))
        .raw("children", json_array(node.children, id_of))
        .done();
  };
  uint64_t length = 0;
  for (const auto& sample : timeline_) length += sample.second;
  return JsonObject()
      .raw("nodes", json_array(nodes_, node_json))
      .raw("startTime", "0")
      .raw("endTime", std::to_string(length))
      .raw("samples",
           json_array(timeline_, [&](const auto& sample) { return id_of(sample.first); }))
      .raw("timeDeltas",
           json_array(timeline_, [](const auto& sample) { return std::to_string(sample.second); }))
      .done();
}

std::string Profile::to_flame_graph() const {
  constexpr double kSmallestShareDrawn = 0.001;
  Flame root;
  for_each_stack([&](const monitor::Stack& stack, double seconds) {
    Flame* flame = &root;
    root.seconds += seconds;
    std::string outer;
    for (auto frame = stack.rbegin(); frame != stack.rend(); ++frame) {
      const std::string function = frame->function.empty() ? "(anonymous)" : frame->function;
      const std::string name =
          function +
          (frame->file.empty() ? "" : " " + frame->file.substr(frame->file.rfind('/') + 1));
      if (std::exchange(outer, name) == name) continue;  // Recursion is drawn as one frame.
      flame = &flame->children[name];
      flame->seconds += seconds;
      flame->is_users = frame->is_users();
    }
  });
  return flame_json("all", root, root.seconds * kSmallestShareDrawn);
}

}  // namespace spindle::doctor
