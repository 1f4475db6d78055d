#include "supervisor/switchboard.h"

#include <algorithm>

#include "base/paths.h"
#include "io/descriptor.h"

namespace spindle::supervisor {

namespace {

using Verb = monitor::Link::Verb;

// Empty when descriptors have run out.
Fd copy_of(const Fd& fd) { return io::duplicate(fd.get()).value_or(Fd()); }

}  // namespace

void Switchboard::on_message(Instance& from, Verb verb, const std::string& name, Fd attached) {
  if (verb == Verb::kConnection) {
    from.connections -= std::min<size_t>(from.connections, 1);
    if (attached) parked_.emplace_back(name, std::move(attached));
    return refresh();
  }
  if (verb == Verb::kReceived) {
    if (Connections& copies = in_transit_[&from]; !copies.empty()) copies.pop_front();
    return;
  }
  Socket& socket = sockets_[name];
  if (verb == Verb::kWantSocket) {
    socket.waiting.push_back(&from);
    if (socket.fd || socket.waiting.size() == 1) supply(name, socket);
  } else if (verb == Verb::kReleased) {
    socket.holders.erase(&from);
  } else if (verb == Verb::kBound || verb == Verb::kCannotBind) {
    std::erase(socket.waiting, &from);
    if (attached) {
      const Result<io::Address> address = io::Address::local_of(attached.get());
      const bool has_file =
          address && address->family() == AF_UNIX && !address->text().starts_with('\0');
      if (has_file) socket.path = paths::resolve(from.config().folder, address->text());
      socket.fd = std::move(attached);
      socket.holders.insert(&from);
    }
    supply(name, socket);
  }
}

void Switchboard::supply(const std::string& name, Socket& socket) {
  if (!socket.fd && !socket.waiting.empty()) return socket.waiting.front()->send(Verb::kBind, name);
  for (Instance* instance : std::exchange(socket.waiting, {})) {
    instance->send(Verb::kSocket, name, copy_of(socket.fd));
    socket.holders.insert(instance);
  }
}

void Switchboard::forget(const Instance& ended) {
  for (auto& [socket, copy] : in_transit_[&ended]) {
    if (copy) parked_.emplace_back(socket, std::move(copy));
  }
  in_transit_.erase(&ended);
  for (auto& [name, socket] : sockets_) {
    const bool was_binding = !socket.waiting.empty() && socket.waiting.front() == &ended;
    socket.holders.erase(&ended);
    std::erase(socket.waiting, &ended);
    if (was_binding) supply(name, socket);
  }
}

Instance* Switchboard::best_for(const std::string& socket, const Instance* other_than) const {
  Instance* best = nullptr;
  for (const auto& instance : instances_) {
    if (instance.get() == other_than || !instance->is_healthy() ||
        !instance->sockets.contains(socket))
      continue;
    if (best == nullptr || instance->connections < best->connections) best = instance.get();
  }
  return best;
}

void Switchboard::refresh() {
  for (auto& [socket, fd] : std::exchange(parked_, {})) {
    if (Instance* taker = best_for(socket, nullptr)) {
      ++taker->connections;
      in_transit_[taker].emplace_back(socket, copy_of(fd));
      taker->send(Verb::kConnection, socket, std::move(fd));
    } else if (sockets_.contains(socket)) {
      parked_.emplace_back(socket, std::move(fd));
    }
  }
  for (const auto& instance : instances_) {
    const auto has_taker = [&](const auto& entry) {
      return !entry.second.holders.contains(instance.get()) ||
             best_for(entry.first, instance.get()) != nullptr;
    };
    const auto is_sibling = [&](const auto& other) {
      return other != instance && other->is_healthy();
    };
    instance->set_has_sibling(std::ranges::any_of(instances_, is_sibling) &&
                              std::ranges::all_of(sockets_, has_taker));
  }
}

void Switchboard::balance() {
  constexpr size_t kSmallestGap = 3;
  Instance* fullest = nullptr;
  Instance* emptiest = nullptr;
  for (const auto& instance : instances_) {
    if (!instance->is_healthy() || instance->sockets.size() != sockets_.size()) continue;
    if (fullest == nullptr || instance->connections > fullest->connections)
      fullest = instance.get();
    if (emptiest == nullptr || instance->connections < emptiest->connections)
      emptiest = instance.get();
  }
  const size_t gap = fullest != nullptr ? fullest->connections - emptiest->connections : 0;
  if (gap >= kSmallestGap && 4 * gap > fullest->connections)
    fullest->send(Verb::kShed, std::to_string(gap / 2));
}

void Switchboard::close_unused() {
  const auto is_unused = [](const auto& entry) {
    return entry.second.holders.empty() && entry.second.waiting.empty();
  };
  for (auto& entry : sockets_) {
    if (is_unused(entry)) close(entry.second);
  }
  std::erase_if(sockets_, is_unused);
}

void Switchboard::close_all() {
  for (auto& entry : sockets_) close(entry.second);
  parked_.clear();
}

void Switchboard::close(Socket& socket) {
  if (!socket.path.empty()) ::unlink(std::exchange(socket.path, {}).c_str());
  socket.fd.reset();
}

}  // namespace spindle::supervisor
