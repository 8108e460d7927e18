// Known is the type of a pixel's lanes once the colour mode is applied. A NaN there is missing.
Real4 padded(Known sums) { return ${spread}; }
Real4 mixed(Real4 pixel) { return padded(${lanes}); }

bvec4 gaps_in(Real4 pixel) {
  Real4 lanes = mixed(pixel);
  bvec4 gaps = bvec4(is_nan(lanes.x), is_nan(lanes.y), is_nan(lanes.z), is_nan(lanes.w));
  // Colour and alpha have to be averaged over the same pixels.
  return ${whole_pixels} ? bvec4(any(gaps)) : gaps;
}

Known known_values(Real4 pixel) { return Known(mix(mixed(pixel), Real4(0), gaps_in(pixel))); }
Known known_flags(Real4 pixel) { return Known(mix(Real4(1), Real4(0), gaps_in(pixel))); }
