#include "modules/process/flags.h"

namespace spindle {
namespace {

constexpr Flag kFlags[] = {
    {"--eval", "CODE", "Run CODE", "-e", true},
    {"--print", "", "Run the code that follows, and print its value", "-p", true},
    {"--check", "", "Check the script's syntax without running it", "-c", true},
    {"--require", "MODULE", "Load a CommonJS module first", "-r"},
    {"--import", "MODULE", "Load an ES module first"},
    {"--conditions", "NAME", "Add a condition for package exports and imports", "-C"},
    {"--input-type", "TYPE", "Treat --eval or standard input as commonjs or module"},
    {"--env-file", "FILE", "Read environment variables from FILE", "", true},
    {"--env-file-if-exists", "FILE", "The same, if FILE exists", "", true},
    {"--enable-source-maps", "", "Apply source maps to stack traces"},
    {"--unhandled-rejections", "MODE",
     "throw (the default), strict, warn, warn-with-error-code or none"},
    {"--max-http-header-size", "BYTES", "The limit on a message's headers (default 16384)"},
    {"--dns-result-order", "ORDER", "verbatim (the default), ipv4first or ipv6first"},
    {"--preserve-symlinks", "", "Do not resolve symbolic links in module paths"},
    {"--preserve-symlinks-main", "", "Nor in the script's own path"},
    {"--no-warnings", "", "Print no warnings"},
    {"--no-deprecation", "", "Print no deprecation warnings"},
    {"--disable-warning", "CODE", "Print no warnings of this code or type"},
    {"--trace-warnings", "", "Print a stack trace with each warning"},
    {"--title", "TITLE", "Set the process's title"},
    {"--v8-options", "", "List V8's flags, all of which are accepted", "", true},
    {"--version", "", "Print the version of Node that spindle matches", "-v", true},
    {"--help", "", "Print this text", "-h", true},

    {"--disable-proto", "MODE"},
    {"--experimental-loader", "MODULE", "", "--loader"},
    {"--network-family-autoselection-attempt-timeout", "MS"},
    {"--redirect-warnings", "FILE"},
    {"--tls-cipher-list", "LIST"},
    {"--tls-keylog", "FILE"},
    {"--abort-on-uncaught-exception"},
    {"--experimental-vm-modules"},
    {"--insecure-http-parser"},
    {"--no-addons"},
    {"--no-experimental-detect-module"},
    {"--no-experimental-require-module", "", "", "--no-require-module"},
    {"--no-global-search-paths"},
    {"--no-network-family-autoselection"},
    {"--no-strip-types", "", "", "--no-experimental-strip-types"},
    {"--pending-deprecation"},
    {"--throw-deprecation"},
    {"--tls-max-v1.2"},
    {"--tls-max-v1.3"},
    {"--tls-min-v1.0"},
    {"--tls-min-v1.1"},
    {"--tls-min-v1.2"},
    {"--tls-min-v1.3"},
    {"--trace-deprecation"},
    {"--trace-exit"},
    {"--zero-fill-buffers"},

    // These ask for what spindle always does.
    {"--experimental-fetch"},
    {"--experimental-import-meta-resolve"},
    {"--experimental-json-modules"},
    {"--experimental-modules"},
    {"--experimental-top-level-await"},
    {"--experimental-websocket"},
    {"--experimental-worker"},
    {"--use-openssl-ca"},
    {"--use-system-ca"},
};

}  // namespace

std::span<const Flag> known_flags() { return kFlags; }

}  // namespace spindle
