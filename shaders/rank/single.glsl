Key key_at(ivec3 at, int channel) { return key_of(shown(at)[channel]); }

${alone}

Real4 pixel(ivec2 at) {
  Real4 result = Real4(0);
  for (int channel = 0; channel < CHANNELS; ++channel) result[channel] = alone(ivec3(at, OWN_PLANE), channel);
  return result;
}
