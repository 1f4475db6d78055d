#include "io/accept_turns.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <span>

namespace spindle::io {
namespace {

constexpr uint32_t kSeats = 1024;
// How far behind a process can be, so that a new one or one that was blocked is not flooded.
constexpr uint64_t kLargestDebt = 32;
// How long nobody waits for a process that has missed its turn, unless it shows up sooner.
constexpr Nanos kAbsence = 100 * kMillisecond;
// Taken out of turn when the others do not keep up.
constexpr int kCreditUnderLoad = 4;

// The `absent_until` of a process that is standing back.
constexpr Nanos kStandingBack = INT64_MAX;
constexpr Nanos kLull = 50 * kMillisecond;

bool has_ended(pid_t pid) { return kill(pid, 0) != 0 && errno == ESRCH; }

}  // namespace

// All zero in a new table.
struct alignas(64) AcceptTurns::Seat {
  std::atomic<pid_t> owner;
  std::atomic<uint64_t> accepted;
  std::atomic<Nanos> absent_until;  // Until then nobody stands back for it.
};

struct AcceptTurns::Table {
  std::span<Seat> used_seats() { return std::span(seats).first(std::min(used.load(), kSeats)); }

  std::atomic<uint32_t> used;
  std::array<Seat, kSeats> seats;
};

Result<Fd> AcceptTurns::create_table() {
  Fd table(memfd_create("accept-turns", MFD_CLOEXEC));
  if (!table || ftruncate(table.get(), sizeof(Table)) != 0) return fail_errno("memfd_create");
  return table;
}

Result<std::unique_ptr<AcceptTurns>> AcceptTurns::join(int table) {
  void* memory = mmap(nullptr, sizeof(Table), PROT_READ | PROT_WRITE, MAP_SHARED, table, 0);
  if (memory == MAP_FAILED) return fail_errno("mmap");
  Table& shared = *static_cast<Table*>(memory);
  for (uint32_t index = 0; index < kSeats; ++index) {
    Seat& seat = shared.seats[index];
    pid_t owner = seat.owner;
    if ((owner != 0 && !has_ended(owner)) || !seat.owner.compare_exchange_strong(owner, getpid()))
      continue;
    seat.absent_until = 0;
    uint32_t used = shared.used;
    while (used <= index && !shared.used.compare_exchange_weak(used, index + 1)) {
    }
    return std::unique_ptr<AcceptTurns>(new AcceptTurns(shared, seat));
  }
  munmap(memory, sizeof(Table));
  return fail(Error::system(EUSERS, "listen"));
}

AcceptTurns::~AcceptTurns() {
  seat_.owner = 0;
  munmap(&table_, sizeof(Table));
}

bool AcceptTurns::may_accept() {
  const Nanos now = monotonic_now();
  if (now - std::exchange(asked_at_, now) > kLull) streak_ = 0;
  // Waiting for one that stands back leaves the socket unattended. That is worth it for a short
  // burst, as when a proxy opens its pool, and less and less so in a steady stream.
  const uint64_t allowed_lead = 1 + streak_ / 8;
  uint64_t most = 0;
  awaited_ = nullptr;
  awaited_count_ = seat_.accepted;
  for (Seat& other : table_.used_seats()) {
    const uint64_t accepted = other.accepted;
    most = std::max(most, accepted);
    const Nanos absent_until = other.absent_until;
    const bool counts = absent_until == kStandingBack ? accepted + allowed_lead < seat_.accepted
                                                      : absent_until <= now;
    if (other.owner == 0 || !counts || accepted >= awaited_count_) continue;
    awaited_ = &other;
    awaited_count_ = accepted;
  }
  if (most > seat_.accepted + kLargestDebt) seat_.accepted = most - kLargestDebt;
  const bool is_ours = awaited_ == nullptr || credit_ > 0;

  seat_.absent_until = is_ours ? 0 : kStandingBack;
  return is_ours;
}

void AcceptTurns::resume(bool is_connection_waiting) {
  seat_.absent_until = 0;
  Seat* awaited = std::exchange(awaited_, nullptr);
  if (awaited == nullptr || !is_connection_waiting) return;
  if (awaited->accepted != awaited_count_) {
    credit_ = kCreditUnderLoad;
    return;
  }
  credit_ = 1;
  awaited->absent_until = monotonic_now() + kAbsence;
  if (pid_t owner = awaited->owner; owner != 0 && has_ended(owner)) {
    awaited->owner.compare_exchange_strong(owner, 0);
  }
}

void AcceptTurns::count_accepted() {
  ++seat_.accepted;
  ++streak_;
  credit_ = std::max(credit_ - 1, 0);
}

}  // namespace spindle::io
