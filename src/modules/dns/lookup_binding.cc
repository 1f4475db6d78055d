#include <netdb.h>

#include "engine/binding.h"
#include "protocols/dns/lookup.h"

namespace spindle {
namespace {

constexpr js::Member kMembers[] = {
    js::pooled<&dns::lookup, Work::kLookup>("lookup"),
    js::pooled<&dns::lookup_service, Work::kLookup>("lookupService"),
    js::constant("ADDRCONFIG", AI_ADDRCONFIG),
    js::constant("ALL", AI_ALL),
    js::constant("V4MAPPED", AI_V4MAPPED),
};

}  // namespace

extern constexpr js::Module kLookupBinding{"lookup", kMembers};

}  // namespace spindle
