// How the engine's results get into textures and host memory, and get their statistics.
#include <algorithm>

#include "glconv/error.hpp"
#include "viewer/model/filter_job.hpp"
#include "viewer/work/engine.hpp"

namespace glconv::viewer {
namespace {

template <class Value>
std::shared_ptr<const Value> shared(Value value) {
  return std::make_shared<const Value>(std::move(value));
}

bool fits_float_texture(Format input) {
  return input.channels <= Texture::most_channels && full_precision(input.type) == PixelType::f32;
}

}  // namespace

void Engine::upload(const Order& order) {
  // In software, it is quicker to cut out what the screen shows of a picture that is about to be replaced.
  if (order.hurried && !order.wants_difference && window_device_.info().kind == DeviceKind::software) return;
  const auto give_texture = [&](Picture& picture, Pool<Texture>& pool) {
    if (picture.texture || !picture.pixels || !Texture::can_hold(gl_, picture.size())) return;
    const ImageView shown = some_channels(*picture.pixels, order.first_channel);
    const Format format{Texture::type_for(shown.type()), shown.channels()};
    picture.texture =
        pool.take(shown.size(), format, [&] { return std::make_unique<Texture>(gl_, shown.size(), format); });
    picture.texture->upload(shown);
  };
  give_texture(outcome_.original, original_textures_);
  give_texture(outcome_.result, result_textures_);
  if (is_comparable_ && outcome_.original.texture) outcome_.difference.texture = outcome_.result.texture;
}

std::shared_ptr<Image> Engine::take_image(Size size, Format format) {
  return images_.take(size, format,
                      [&] { return std::make_unique<Image>(Image::uninitialized(size, format)); });
}

bool Engine::filter_in_textures(Pipeline& pipeline, const PlaneJob& job) {
  const Size size = job.result().size;
  const Format format = job.result().format.with(PixelType::f32);
  const auto fits = [&](const Slice& slice) {
    return fits_float_texture(slice.image->format()) && Texture::can_hold(gl_, slice.image->size());
  };
  if (!job.is_plain() || !std::ranges::all_of(job.slices(), fits) ||
      !fits_float_texture(job.result().format) || !Texture::can_hold(gl_, size))
    return false;
  // GPUs need not be able to render to three floats.
  const Format stored{format.type, format.channels == 3 ? 4 : format.channels};
  const auto texture =
      result_textures_.take(size, stored, [&] { return std::make_unique<Texture>(gl_, size, stored); });
  try {
    std::vector<Source> sources;
    for (const Slice& slice : job.slices()) {
      if (sources.size() == uploaded_.size())
        uploaded_.emplace_back(slice.image, window_device_.upload(*slice.image));
      auto& [pixels, copy] = uploaded_[sources.size()];
      if (copy.size() != slice.image->size() || copy.format() != slice.image->format()) {
        copy = window_device_.upload(*slice.image);
      } else if (pixels != slice.image) {
        copy.upload(*slice.image);
      }
      pixels = slice.image;
      sources.emplace_back(copy);
    }
    pipeline.run(sources, std::array{Target(window_device_.wrap_texture(texture->name(), format))});
    window_device_.finish();
  } catch (const WrongResult&) {
    // The variant is barred by now.
    return filter_in_textures(pipeline, job);
  } catch (const Unsupported&) {
    return false;
  }
  outcome_.result = {texture};
  return true;
}

void Engine::filter_on_host(PlaneJob& job, const Order& order, bool is_final) {
  const PixelType type = full_precision(outcome_.original.pixels->type());
  const auto result = take_image(job.result().size, job.result().format.with(type));
  if (job.takes_whole_volume()) {
    const Computed key{order.subject.at_first_z(), &device_for(order)};
    if (key != volume_key_) {
      volume_key_ = {};
      volume_ = {};
      volume_ = job.run_volume(type);
      if (is_final) volume_key_ = key;
    }
    order.subject.original->keep_only({order.subject.page()});
    copy_pixels(volume_.view().plane(job.result_plane()), *result);
  } else {
    volume_key_ = {};
    volume_ = {};
    job.run(*result);
  }
  outcome_.result = {nullptr, result};
}

void Engine::survey(const Order& order) {
  const auto start = Clock::now();
  Picture& result = outcome_.result;
  if (!result.pixels) {
    const auto copy = take_image(result.size(), result_layout_.format.with(PixelType::f32));
    window_device_.wrap_texture(result.texture->name(), copy->format()).download(*copy);
    result.pixels = copy;
  }
  if (!std::exchange(is_surveyed_, true)) result.statistics = shared(estimate(*result.pixels));
  if (order.wants_difference && is_comparable_ && !outcome_.difference.pixels) {
    outcome_.difference.pixels = shared(subtract_original(*result.pixels, *outcome_.original.pixels));
    outcome_.difference.statistics = shared(estimate(*outcome_.difference.pixels));
  }
  // While a slider moves, at most a tenth of the time goes into this.
  next_survey_ = start + 10 * (Clock::now() - start);
}

void Engine::make_statistics_exact(const Order& order) {
  bool has_changed = false;
  for (Picture* picture : {&outcome_.original, &outcome_.result, &outcome_.difference}) {
    if (!picture->pixels || picture->statistics->is_exact) continue;
    picture->statistics = shared(made_exact(*picture->statistics, *picture->pixels));
    has_changed = true;
  }
  if (has_changed) publish(order);
}

void Engine::publish(const Order& order) {
  upload(order);
  // Another context may use a texture only once the work on it is complete.
  gl_.Finish();
  publish_(outcome_);
}

}  // namespace glconv::viewer
