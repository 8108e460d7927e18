#include "tune/memory.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <mutex>
#include <unordered_map>

#include <fmt/core.h>

#include "core/host_cpu.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "platform/disk_cache.hpp"
#include "platform/system.hpp"

namespace glconv::tuner {
namespace {

constexpr std::array<std::string_view, 4> record_names = {"unproven", "passed", "failed", "barred"};

/// The disk cache behind a map, which also serves where the disk cannot be written.
class Entries {
 public:
  explicit Entries(std::string_view section) : disk_(section) {}

  std::string get(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto known = known_.find(key);
    return known != known_.end() ? known->second : keep(key, disk_.get(key).value_or(""));
  }

  void put(const std::string& key, const std::string& value) {
    const std::lock_guard lock(mutex_);
    disk_.put(key, keep(key, value));
  }

 private:
  const std::string& keep(const std::string& key, const std::string& value) {
    constexpr std::size_t most_entries = 4096;
    if (known_.size() >= most_entries) known_.clear();
    return known_[key] = value;
  }

  DiskCache disk_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::string> known_;
};

/// A process meets dozens of classes, each for a few microseconds, so all their verdicts are read at once.
class ClassVerdicts {
 public:
  Record get(std::string_view device, const std::string& name) {
    const std::lock_guard lock(mutex_);
    if (known_.empty()) read(device);
    const auto found = known_.find(name);
    return found != known_.end() ? found->second : Record::unproven;
  }

  /// Another process may write at the same time. What is lost then is validated again.
  void put(std::string_view device, const std::string& name, Record record) {
    const std::lock_guard lock(mutex_);
    read(device);
    known_[name] = record;
    std::string lines;
    for (const auto& [one, verdict] : known_) lines += fmt::format("{}{}\n", static_cast<int>(verdict), one);
    disk_.put(device, lines);
  }

 private:
  void read(std::string_view device) {
    const std::string lines = disk_.get(device).value_or("");
    for (const std::string_view line : split_words(lines, "\n"))
      known_[std::string(line.substr(1))] = static_cast<Record>(line.front() - '0');
  }

  DiskCache disk_{"verdicts"};
  std::mutex mutex_;
  std::unordered_map<std::string, Record> known_;
};

ClassVerdicts& class_verdicts() {
  static ClassVerdicts verdicts;
  return verdicts;
}

Entries& plans() {
  static Entries entries("plans");
  return entries;
}

Entries& verdicts() {
  static Entries entries("verdicts");
  return entries;
}

Entries& measurements() {
  static Entries entries("measurements");
  return entries;
}

/// Entries belong to one build of the library, so plain numbers can be kept as they lie in memory.
template <class Numbers>
struct Dated {
  Numbers numbers;
  std::time_t time;
};

template <class Numbers>
void store(const std::string& key, const Numbers& numbers) {
  const Dated<Numbers> entry{numbers, std::time(nullptr)};
  measurements().put(key, std::string(reinterpret_cast<const char*>(&entry), sizeof entry));
}

template <class Numbers>
std::optional<Numbers> load(const std::string& key, double most_days) {
  const std::string bytes = measurements().get(key);
  Dated<Numbers> entry{};
  if (bytes.size() != sizeof entry) return std::nullopt;
  std::memcpy(&entry, bytes.data(), sizeof entry);
  const double days = std::difftime(std::time(nullptr), entry.time) / (24 * 3600);
  return std::abs(days) < most_days ? std::optional(entry.numbers) : std::nullopt;
}

/// A capped device is another device.
std::string limits() {
  const char* caps = std::getenv("GLCONV_GL_LIMITS");
  return caps != nullptr ? caps : "";
}

}  // namespace

Memory::Memory(const DeviceInfo& device)
    : device_(fmt::format("{}\n{}\n{}\n", device.renderer, device.driver, to_string(device.kind))) {}

std::optional<RememberedPlan> Memory::plan(const std::string& problem) const {
  const std::string entry = plans().get(device_ + problem);
  const auto fields = split_words(entry, " ");
  if (fields.size() != 3) return std::nullopt;
  double correction = parse_number<double>(fields[2]).value_or(1);
  if (!(correction > 0 && std::isfinite(correction))) correction = 1;
  for (const Effort effort : {Effort::estimate, Effort::measure, Effort::exhaustive}) {
    if (fields[1] == to_string(effort)) return RememberedPlan{std::string(fields[0]), effort, correction};
  }
  return std::nullopt;
}

void Memory::remember_plan(const std::string& problem, const RememberedPlan& plan) const {
  plans().put(device_ + problem,
              fmt::format("{} {} {}", plan.variant, to_string(plan.effort), plan.correction));
}

Record Memory::record(const std::string& solver) const {
  if (solver.starts_with(class_prefix)) return class_verdicts().get(device_, solver);
  const auto* name = std::ranges::find(record_names, verdicts().get(device_ + solver));
  return name == record_names.end() ? Record::unproven : static_cast<Record>(name - record_names.begin());
}

void Memory::remember_record(const std::string& solver, Record record) const {
  if (solver.starts_with(class_prefix)) return class_verdicts().put(device_, solver, record);
  verdicts().put(device_ + solver, std::string(record_names[static_cast<std::size_t>(record)]));
}

// The GPU may have been busy, or on battery, when it was measured.
std::optional<gl::Speed> Memory::speed() const { return load<gl::Speed>(device_, 30); }
void Memory::remember_speed(const gl::Speed& speed) const { store(device_, speed); }

HostMemory::HostMemory() : host_(fmt::format("{}\n{}\n", host_name(), limits())) {}

std::optional<KnownGpu> HostMemory::gpu() const { return load<KnownGpu>(host_, 1); }
void HostMemory::remember_gpu(const KnownGpu& gpu) const { store(host_, gpu); }

std::optional<Prospect> HostMemory::prospect(const std::string& job) const {
  return load<Prospect>(host_ + job, 1);
}

void HostMemory::remember_prospect(const std::string& job, const Prospect& prospect) const {
  store(host_ + job, prospect);
}

}  // namespace glconv::tuner
