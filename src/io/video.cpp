// Y4M and raw frames. Each plane is a page, and only one is held at a time.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/formats.hpp"

namespace glconv::io {
namespace {

constexpr std::string_view y4m_magic = "YUV4MPEG2";
constexpr std::string_view frame_magic = "FRAME";
/// On a frame's first plane: the stream's parameters, and the frame's own line.
constexpr std::string_view stream_item = "stream";
constexpr std::string_view frame_item = "frame";

/// How a frame is made of planes.
struct FrameLayout {
  Format format{PixelType::u8};
  int planes = 1;
  /// How many luma pixels share one of chroma.
  Size chroma_cell{1, 1};
  int bits = 8;

  Size plane_size(Size frame, int plane) const {
    if (plane != 1 && plane != 2) return frame;
    return {ceil_div(frame.width, chroma_cell.width), ceil_div(frame.height, chroma_cell.height)};
  }
};

std::optional<FrameLayout> with_depth(FrameLayout layout, std::string_view bits) {
  layout.bits = bits.empty() ? 8 : parse_number<int>(bits).value_or(0);
  if (layout.bits < 8 || layout.bits > 16) return std::nullopt;
  if (layout.bits > 8) layout.format.type = PixelType::u16;
  return layout;
}

/// As Y4M names it: "mono", "420jpeg", "422p10".
std::optional<FrameLayout> planar_layout(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, Size>, 5> cells = {
      {{"420", {2, 2}}, {"422", {2, 1}}, {"444", {1, 1}}, {"411", {4, 1}}, {"440", {1, 2}}}};
  if (take_prefix(name, "mono")) return with_depth({}, name);
  if (name == "444alpha") return FrameLayout{.planes = 4};
  for (const auto& [prefix, cell] : cells) {
    if (!take_prefix(name, prefix)) continue;
    const FrameLayout layout{.planes = 3, .chroma_cell = cell};
    if (name.empty() || name == "jpeg" || name == "mpeg2" || name == "paldv") return layout;
    if (take_prefix(name, "p")) return with_depth(layout, name);
  }
  return std::nullopt;
}

/// As ffmpeg names it.
std::optional<FrameLayout> raw_layout(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, Format>, 5> packed = {
      {{"rgb24", {PixelType::u8, 3}},
       {"rgba", {PixelType::u8, 4, true}},
       {"rgb48", {PixelType::u16, 3}},
       {"rgba64", {PixelType::u16, 4, true}},
       {"grayf32", {PixelType::f32}}}};
  if (name.ends_with("le")) name.remove_suffix(2);
  for (const auto& [known, format] : packed) {
    if (name == known)
      return FrameLayout{.format = format, .bits = 8 * static_cast<int>(size_of(format.type))};
  }
  if (take_prefix(name, "gray")) return with_depth({}, name);
  return take_prefix(name, "yuvj") || take_prefix(name, "yuv") ? planar_layout(name) : std::nullopt;
}

struct Stream {
  Size size;
  FrameLayout layout;
  /// Y4M's, apart from the size. Raw video has none.
  std::optional<std::string> parameters = {};
  double frame_seconds = 0;
};

Size checked_frame(Size size) {
  constexpr int longest_side = 32768;
  if (size.empty() || std::max(size.width, size.height) > longest_side || size.area() > 1 << 28) {
    fail("its frames of {} are not within the limits of {} a side and 16384x16384 in all", to_string(size),
         longest_side);
  }
  return size;
}

Stream parse_raw(std::string_view description) {
  const auto fields = split_fields(description, ":");
  const std::optional<FrameLayout> layout = fields.size() == 2 ? raw_layout(fields[1]) : std::nullopt;
  if (!layout) {
    fail<InvalidArgument>(
        "raw video is described as WxH:FORMAT, not '{}'; the formats are rgb24, rgba, rgb48le, rgba64le, "
        "gray, gray16le, "
        "grayf32le, yuv420p, yuv422p, yuv444p, and those three with 10le, 12le or 16le",
        description);
  }
  return {parse_size(fields[0]), *layout};
}

Stream parse_y4m(std::string_view parameters) {
  Stream stream{{}, *planar_layout("420"), ""};
  for (std::string_view word : split_words(parameters, " ")) {
    if (word[0] == 'W' || word[0] == 'H') {
      (word[0] == 'W' ? stream.size.width : stream.size.height) =
          parse_number<int>(word.substr(1)).value_or(0);
      continue;
    }
    stream.parameters->append(" ").append(word);
    if (const auto rate = split_fields(word.substr(1), ":"); word[0] == 'F' && rate.size() == 2) {
      const int frames = parse_number<int>(rate[0]).value_or(0);
      stream.frame_seconds = frames > 0 ? 1.0 * parse_number<int>(rate[1]).value_or(0) / frames : 0;
    }
    if (!take_prefix(word, "C")) continue;
    const std::optional<FrameLayout> layout = planar_layout(word);
    if (!layout) fail("its Y4M colour space is not one of mono, 411, 420, 422 and 444 with 8 to 16 bits");
    stream.layout = *layout;
  }
  return stream;
}

class VideoDecoder final : public Decoder {
 public:
  VideoDecoder(Input& input, Stream stream) : input_(input), stream_(std::move(stream)) {
    checked_frame(stream_.size);
  }
  explicit VideoDecoder(Input& input)
      : input_(input), stream_(parse_y4m(take_line().substr(y4m_magic.size()))) {
    checked_frame(stream_.size);
  }

  std::optional<Page> next_page() override {
    const FrameLayout& layout = stream_.layout;
    input_.forget_before(next_);
    if (plane_ == 0 && input_.available(next_, 1) == 0) return std::nullopt;
    if (plane_ == 0 && input_.is_file() && (frames_.empty() || next_ > frames_.back()))
      frames_.push_back(next_);
    Page page{.size = layout.plane_size(stream_.size, plane_),
              .format = layout.format,
              .count = 0,
              .planes = layout.planes,
              .frame_seconds = stream_.frame_seconds};
    if (is_integer(layout.format.type)) page.full_scale = (1 << layout.bits) - 1;
    if (plane_ > 0) page.neutral = plane_ == 3 ? page.full_scale : 1 << (layout.bits - 1);
    if (plane_ == 0 && stream_.parameters) describe_frame(page.metadata);
    Meaning& meaning = page.meaning();
    if (layout.planes > 1) meaning.axes = {{Axis::Kind::channel, layout.planes, plane_}};
    if (plane_ == 1 || plane_ == 2)
      std::tie(meaning.subsampling, meaning.picture_size) = std::pair(layout.chroma_cell, stream_.size);
    if (has_fields_) meaning.mosaic = {1, 2};
    plane_ = (plane_ + 1) % layout.planes;
    const std::size_t bytes = page.size.area() * page.format.pixel_bytes();
    start_ = std::exchange(next_, next_ + bytes);
    if (input_.available(start_, bytes) < bytes) {
      fail("it is truncated: it ends within a frame{}",
           stream_.parameters ? "" : ", or its size or format is another");
    }
    return page;
  }

  bool seek(int page) override {
    const auto [frame, plane] = std::div(page, stream_.layout.planes);
    if (frame >= std::ssize(frames_)) return false;
    next_ = frames_[frame];
    for (plane_ = 0; plane_ < plane;) next_page();
    return true;
  }

  void read_rows(int first, MutableView rows) override {
    input_.read(start_ + first * rows.row_bytes(), rows.data(), bytes_of(rows).size());
    reorder_bytes(rows, std::endian::little);
  }

 private:
  /// Byte by byte, since a live stream may have sent no more yet.
  std::string take_line() {
    constexpr std::size_t longest = 4096;
    std::string line;
    for (char next = 0; input_.read(next_++, &next, 1), next != '\n'; line += next) {
      if (line.size() == longest) fail("bad Y4M data: a header does not end");
    }
    return line;
  }

  void describe_frame(Metadata& metadata) {
    const std::string line = take_line();
    if (!line.starts_with(frame_magic)) fail("bad Y4M data: a frame does not start with FRAME");
    metadata.add(Kind::video_header, *stream_.parameters, stream_item);
    metadata.add(Kind::video_header, line, frame_item);
    const auto says = [](std::string_view parameters, auto matches) {
      return std::ranges::any_of(split_words(parameters, " "), matches);
    };
    // In mixed video, a frame's second letter says whether its fields were taken at different times.
    const bool is_mixed = says(*stream_.parameters, [](std::string_view word) { return word == "Im"; });
    has_fields_ =
        is_mixed
            ? !says(line,
                    [](std::string_view word) { return word.size() > 2 && word[0] == 'I' && word[2] == 'p'; })
            : says(*stream_.parameters, [](std::string_view word) { return word == "It" || word == "Ib"; });
  }

  Input& input_;
  std::uint64_t next_ = 0;
  Stream stream_;
  std::uint64_t start_ = 0;
  int plane_ = 0;
  bool has_fields_ = false;
  /// Where those of a file's frames start that have been seen.
  std::vector<std::uint64_t> frames_;
};

/// Resizing by two different factors changes the shape of a pixel.
std::string with_new_aspect(std::string_view parameters, const Page& page) {
  const Placement placement = placement_of(page);
  std::string updated;
  for (const std::string_view word : split_words(parameters, " ")) {
    const auto sides = split_fields(word.substr(1), ":");
    const auto side = [&](std::size_t i) { return parse_number<double>(sides[i]).value_or(0); };
    if (word[0] != 'A' || sides.size() != 2 || placement.x.scale == placement.y.scale) {
      updated.append(" ").append(word);
      continue;
    }
    // A ratio of 0:0 says that it is unknown.
    const double aspect = side(0) / side(1) * placement.y.scale / placement.x.scale;
    constexpr std::int64_t height = 720720;
    const std::int64_t width = aspect > 1e-3 && aspect < 1e3 ? std::llround(aspect * height) : 0;
    const std::int64_t common = std::gcd(width, height);
    updated += fmt::format(" A{}:{}", width / common, width == 0 ? 0 : height / common);
  }
  return updated;
}

class VideoEncoder final : public Encoder {
 public:
  VideoEncoder(Output& output, bool y4m) : output_(output), y4m_(y4m) {}

  void add_page(const Page& page) override {
    const int plane = static_cast<int>(pages_ % page.planes);
    if (plane == 0) frame_ = page.size;
    const Size cell = page.meaning().subsampling;
    const Size fitting = is_resized(page)
                             ? Size{ceil_div(frame_.width, cell.width), ceil_div(frame_.height, cell.height)}
                             : frame_;
    if (plane > 0 && has_moved(page) && page.size != fitting)
      fail("subsampled chroma cannot change size with its luma; use the shape 'same', or 4:4:4 video");
    if (y4m_ && pages_ == 0) start_stream(page);
    if (y4m_ && plane == 0)
      output_.write(fmt::format("{}\n", page.metadata.find(Kind::video_header, frame_item)));
    ++pages_;
  }

  void write_rows(ImageView rows) override { write_in_order(output_, rows, std::endian::little); }

 private:
  void start_stream(const Page& page) {
    if (page.metadata.find(Kind::video_header, frame_item).empty()) {
      fail("Y4M is written only from Y4M, which gives the frame rate; write .raw for frames with no header");
    }
    const std::string_view parameters = page.metadata.find(Kind::video_header, stream_item);
    if (page.has_new_channels) fail("Y4M cannot hold frames of {}; write .raw", to_string(page.format));
    if (parse_y4m(parameters).layout.format != page.format)
      fail("Y4M keeps its input's depth, so no other type can be asked for");
    output_.write(fmt::format("{} W{} H{}{}\n", y4m_magic, page.size.width, page.size.height,
                              with_new_aspect(parameters, page)));
  }

  Output& output_;
  bool y4m_;
  std::int64_t pages_ = 0;
  Size frame_;
};

template <bool Y4m>
std::unique_ptr<Encoder> create(const Sink& sink) {
  return std::make_unique<VideoEncoder>(sink.output, Y4m);
}

}  // namespace

void check_raw(std::string_view description) { parse_raw(description); }

std::unique_ptr<Decoder> open_raw(Input& input, std::string_view description) {
  return std::make_unique<VideoDecoder>(input, parse_raw(description));
}

const FileFormat& y4m_format() {
  static const FileFormat format{
      .title = "Y4M",
      .extensions = {"y4m"},
      .recognizes = [](std::string_view head) { return head.starts_with(y4m_magic); },
      .open = open_as<VideoDecoder>,
      .create = create<true>,
      .holds = {.type = unsigned_type, .pages = true, .video = true, .metadata = {Kind::video_header}}};
  return format;
}

const FileFormat& raw_format() {
  static const FileFormat format{
      .title = "raw video",
      .extensions = {"raw", "yuv", "rgb"},
      .create = create<false>,
      .holds = {.type = any_type, .alpha = Alpha::straight, .pages = true, .video = true}};
  return format;
}

}  // namespace glconv::io
