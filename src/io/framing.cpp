#include "io/framing.hpp"

#include <algorithm>

namespace glconv::io {

Framing Framing::plan(Page& page, const FileFormat& format) {
  Framing plan;
  Metadata& metadata = page.metadata;
  std::vector<Layer>& layers = page.meaning().layers;
  if (format.holds.only_pictures && !layers.empty() && layers[0].role == Role::picture &&
      (layers[0].count == 1 || layers[0].count == 3)) {
    const Layer& first = layers[0];
    const bool alpha = first.alpha == first.count;
    const int channels = first.count + (alpha ? 1 : 0);
    if (channels < page.format.channels) page.lose("the channels beyond the first picture's");
    page.format = {page.format.type, channels, alpha, alpha && first.premultiplied};
    plan.layer_ = page.format;
    layers.clear();
  }
  const bool holds_frame = std::ranges::count(format.holds.metadata, Kind::exr_attribute) != 0;
  const bool holds_arrays = format.holds.alpha == Alpha::as_data;
  if (!metadata.frame || holds_frame || holds_arrays) return plan;
  const Rect frame = *frame_of(page);
  page.remark(fmt::format("the image was placed in its display window, of {}", to_string(frame.size())));
  plan.frame_ = frame;
  plan.height_ = page.size.height;
  const Placement placement = placement_of(page);
  metadata.placement = {{placement.x.scale}, {placement.y.scale}};
  metadata.described = page.size = frame.size();
  return plan;
}

void Framing::pass_blank(int end, Format format, FunctionRef<void(ImageView)> write) {
  constexpr int most_rows = 64;
  for (int count = 0; rows_given_ < end; rows_given_ += count) {
    count = std::min(end - rows_given_, most_rows);
    write(Image({frame_->width, count}, format));
  }
}

void Framing::pass(ImageView rows, FunctionRef<void(ImageView)> write) {
  if (layer_) rows = {rows.data(), rows.size(), layer_->with(rows.type()), rows.strides()};
  if (!frame_) return write(rows);
  const int top = std::exchange(rows_taken_, rows_taken_ + rows.height()) - frame_->y;
  const int first = std::clamp(top, 0, frame_->height);
  const int count = std::clamp(top + rows.height(), 0, frame_->height) - first;
  const int left = std::clamp(-frame_->x, 0, frame_->width);
  const int columns = std::clamp(rows.width() - frame_->x, 0, frame_->width) - left;
  if (count > 0 && columns > 0) {
    pass_blank(first, rows.format(), write);
    Image framed({frame_->width, count}, rows.format());
    copy_pixels(rows.region({left + frame_->x, first - top, columns, count}),
                framed.view().region({left, 0, columns, count}));
    write(framed);
    rows_given_ += count;
  }
  if (rows_taken_ == height_) pass_blank(frame_->height, rows.format(), write);
}

}  // namespace glconv::io
