// Writes a binding table as TypeScript declarations.
#include "engine/binding_table.h"

namespace spindle::js {
namespace {

using Shape = TypeInfo::Shape;
using Parts = std::span<const TypeInfo* const>;

class Writer {
 public:
  Writer(const Module& module, std::span<const Module* const> modules)
      : module_(module), modules_(modules) {}

  // `inward` says that the script supplies the value.
  std::string type(const TypeInfo& info, bool inward) const {
    switch (info.shape) {
      case Shape::kOptional:
        return "(" + type(*info.parts[0], inward) + (inward ? " | null" : "") + " | undefined)";
      case Shape::kArray:
        return (inward ? "ReadonlyArray<" : "Array<") + type(*info.parts[0], inward) + ">";
      case Shape::kTuple:
        return (inward ? "(readonly [" : "([") + joined(info.parts, ", ", inward) + "])";
      case Shape::kUnion:
        return "(" + joined(info.parts, " | ", inward) + ")";
      case Shape::kObject:
        return object(info, inward);
      case Shape::kCallback:
        return "(" + parameters(info.parts, false) + " => void)";
      case Shape::kDone:
        return "((error: NativeError | null, value: " + type(*info.parts[0], false) + ") => void)";
      case Shape::kWrapped:
        return wrapped(info);
      default:
        return inward && info.input_name != nullptr ? info.input_name : info.name;
    }
  }

  std::string signature(const TypeInfo& info) const {
    return parameters(info.parts.subspan(1), true) + ": " + type(*info.parts[0], false);
  }

 private:
  std::string joined(Parts parts, const char* separator, bool inward) const {
    std::string text;
    for (const TypeInfo* part : parts)
      text += (text.empty() ? "" : separator) + type(*part, inward);
    return text;
  }

  std::string object(const TypeInfo& info, bool inward) const {
    std::string text = "{ ";
    for (size_t index = 0; index < info.parts.size(); ++index) {
      const bool optional = info.parts[index]->shape == Shape::kOptional;
      text += info.field_names[index] + std::string(optional ? "?: " : ": ") +
              type(*info.parts[index], inward) + "; ";
    }
    return text + "}";
  }

  std::string parameters(Parts parts, bool inward) const {
    size_t required = parts.size();
    while (inward && required > 0 && parts[required - 1]->shape == Shape::kOptional) --required;
    std::string text;
    for (size_t index = 0; index < parts.size(); ++index) {
      if (parts[index]->shape == Shape::kAbsent) continue;
      text += (text.empty() ? "a" : ", a") + std::to_string(index) +
              (index < required ? ": " : "?: ") + type(*parts[index], inward);
    }
    return "(" + text + ")";
  }

  std::string wrapped(const TypeInfo& info) const {
    const TypeRows found = rows_of(info, modules_);
    if (found.module == &module_) return found.rows[0].name;
    return "import('#binding/" + std::string(found.module->name) + "')." + found.rows[0].name;
  }

  const Module& module_;
  std::span<const Module* const> modules_;
};

}  // namespace

std::string declarations(const Module& module, std::span<const Module* const> modules) {
  const Writer writer(module, modules);
  std::string text =
      "import type { Buffer } from '#buffer/index';\n"
      "import type { NativeError } from '#internal/system_errors';\n";
  for (const Member& member : module.members) {
    const std::string name = member.name;
    if (member.kind == Member::Kind::kConstant) {
      text += "export const " + name + ": number;\n";
    } else if (member.kind == Member::Kind::kFunction) {
      // By way of an alias, so that a name may be a reserved word.
      text += "declare function $" + name + writer.signature(*member.type) + ";\n";
      text += "export { $" + name + " as " + name + " };\n";
    } else if (member.kind == Member::Kind::kType) {
      text += "export interface " + name + " {\n  readonly $wraps: '" + name + "';\n";
      for (const Member& method : rows_of(*member.type, modules).rows.subspan(1)) {
        text += "  " + (method.name + writer.signature(*method.type)) + ";\n";
      }
      text += "}\n";
    }
  }
  return text;
}

}  // namespace spindle::js
