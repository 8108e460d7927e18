#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace glconv::viewer {

using Clock = std::chrono::steady_clock;

/// Each topic has at most one message.
enum class Topic : std::uint8_t { image, filter, reference, tune, glsl, output, recovery };

struct Message {
  std::string text;
  /// Empty for a fault, which stays until it is mended or dismissed.
  std::optional<Clock::time_point> expiry = {};
};

class Messages {
 public:
  void fault(Topic topic, std::string text) { all_[topic] = {std::move(text)}; }
  void note(Topic topic, std::string text, Clock::time_point now = Clock::now()) {
    all_[topic] = {std::move(text), now + std::chrono::seconds(5)};
  }
  void clear(Topic topic) { all_.erase(topic); }
  void clear() { all_.clear(); }
  /// Returns whether any note went.
  bool expire(Clock::time_point now) {
    return std::erase_if(all_,
                         [&](const auto& one) { return one.second.expiry && *one.second.expiry <= now; }) > 0;
  }

  const std::map<Topic, Message>& all() const { return all_; }

 private:
  std::map<Topic, Message> all_;
};

}  // namespace glconv::viewer
