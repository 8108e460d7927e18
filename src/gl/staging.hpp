#pragma once

#include <deque>
#include <exception>

#include "gl/fence.hpp"
#include "gl/object.hpp"

namespace glconv::gl {

/// Moves pixels between the host and buffers through a ring of persistently mapped memory, so that the host's
/// copying overlaps the device's work.
class Staging {
 public:
  explicit Staging(Context& context);

  /// `from` has been read when this returns.
  void upload(ImageView from, const BufferView& to);
  /// `to` is filled by the time that drain() returns.
  void start_download(const BufferView& from, MutableView to);
  void drain();

  /// On leaving its scope, forgets the downloads that an exception left under way.
  class Downloads {
   public:
    explicit Downloads(Staging& staging) : staging_(staging) {}
    Downloads(const Downloads&) = delete;
    Downloads& operator=(const Downloads&) = delete;
    ~Downloads() {
      if (std::uncaught_exceptions() == exceptions_) return;
      for (Slot& slot : staging_.slots_) slot.destination = {};
    }

   private:
    Staging& staging_;
    int exceptions_ = std::uncaught_exceptions();
  };

 private:
  struct Slot {
    explicit Slot(Context& context) : fence(context) {}

    Object buffer;
    std::byte* mapping = nullptr;
    std::int64_t bytes = 0;
    Fence fence;
    /// A download under way.
    ImageView staged;
    MutableView destination;
  };

  Slot& next_slot(std::int64_t bytes);
  static void retire(Slot& slot);

  Context& context_;
  std::deque<Slot> slots_;
  std::size_t next_ = 0;
};

}  // namespace glconv::gl
