#pragma once

#include <array>
#include <map>
#include <mutex>
#include <set>

#include "glconv/step.hpp"
#include "viewer/model/navigation.hpp"

namespace glconv::viewer {

/// One page of a file. Missing pixels are NaN.
struct Slice {
  std::shared_ptr<const Image> image;
  std::shared_ptr<const io::Page> page;
};

/// Throws if so many copies as floats would not fit. The system would sooner end the program than refuse
/// them.
void check_memory(const Layout& needed, int copies);

/// A file that the window has open. Any thread may use it.
class Original {
 public:
  /// An empty name is the test chart. It reads the page that the options choose, or else the first picture.
  Original(std::filesystem::path file, const ReadOptions& options);

  const std::filesystem::path& file() const { return file_; }
  std::string name() const { return file_.empty() ? "Test chart" : file_.filename().string(); }
  /// What `filter` needs to read the file in the same way. They choose no page.
  const ReadOptions& options() const { return options_; }
  const Navigation::Contents& contents() const { return contents_; }
  int count_pages() const { return stack_ ? stack_->count_pages() : 1; }
  bool is_video() const { return stack_ && stack_->is_video(); }
  /// The one that was read first, and its number.
  const io::Page& first_page() const { return *first_; }
  int first_number() const { return first_number_; }

  /// A movie's first series is its frames in colour. Those of Y, U and V follow.
  bool is_in_color(int series) const { return has_colors_ && series == 0; }

  Slice read(int page);
  /// The page, or the frame in RGB.
  Slice read_shown(const Place& place);
  /// For a page that is likely to be wanted next. It does not throw.
  void read_ahead(int page);
  /// Frees all other pages, but for the last two that were read ahead.
  void keep_only(const std::set<int>& pages);

 private:
  std::optional<Slice> find_kept(int page);

  std::filesystem::path file_;
  ReadOptions options_;
  std::optional<io::Stack> stack_;
  Navigation::Contents contents_;
  std::shared_ptr<const io::Page> first_;
  int first_number_ = 0;
  bool has_colors_ = false;
  std::mutex stack_mutex_;
  std::mutex kept_mutex_;
  std::array<int, 2> ahead_ = {-1, -1};
  std::map<int, Slice> kept_;
};

}  // namespace glconv::viewer
