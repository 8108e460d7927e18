#include "viewer/model/video_colors.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace glconv::viewer {

void to_rgb(std::span<const Image, 3> planes, const io::Page& luma, Size cell, MutableView rgb) {
  // Y4M names no matrix, so it is BT.709 for HD and BT.601 below that.
  const bool is_hd = luma.size.height >= 720;
  const float red = is_hd ? 0.2126F : 0.299F;
  const float blue = is_hd ? 0.0722F : 0.114F;
  const bool is_full_range = std::ranges::any_of(luma.metadata.items, [](const Metadata::Item& item) {
    return item.bytes.find("XCOLORRANGE=FULL") != std::string::npos;
  });
  const auto white = static_cast<float>(luma.full_scale);
  const float level = (white + 1) / 256;
  const float black = is_full_range ? 0 : 16 * level;
  const float luma_gain = is_full_range ? 1 : white / (219 * level);
  const float chroma_gain = is_full_range ? 2 : 2 * white / (224 * level);

  parallel_rows(rgb.height(), rgb.row_bytes(), [&](int first, int end) {
    for (int y = first; y < end; ++y) {
      const int chroma_y = std::min(y / cell.height, planes[1].height() - 1);
      const float* lumas = planes[0].view().row<float>(y);
      const float* us = planes[1].view().row<float>(chroma_y);
      const float* vs = planes[2].view().row<float>(chroma_y);
      float* out = rgb.row<float>(y);
      for (int x = 0, column = 0; x < rgb.width(); column = std::min(column + 1, planes[1].width() - 1)) {
        const float more_blue = (us[column] - 128 * level) * chroma_gain * (1 - blue);
        const float more_red = (vs[column] - 128 * level) * chroma_gain * (1 - red);
        const float more_green = -(red * more_red + blue * more_blue) / (1 - red - blue);
        for (const int stop = std::min(x + cell.width, rgb.width()); x < stop; ++x) {
          const float grey = (lumas[x] - black) * luma_gain;
          *out++ = grey + more_red;
          *out++ = grey + more_green;
          *out++ = grey + more_blue;
        }
      }
    }
  });
}

}  // namespace glconv::viewer
