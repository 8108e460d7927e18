layout(std430, binding = ${binding}) buffer ${name}_as_blocks { ${block} ${name}_blocks[]; };

// The run is aligned. Of one that sticks out of the row, only the bytes inside change: no other invocation
// of the dispatch writes their words, so that needs no atomics.
void ${name}_write(int x, int y, uint words[${words}]) {
  int begin = x * ${unit_bytes};
  uint first = uint(${name}_row_start(y) + begin) / (4u * ${per_block}u);
  if (begin >= 0 && begin + 4 * ${words} <= ${name}_row_bytes()) {
    ${blocks}
    return;
  }
  for (int i = 0; i < ${words}; ++i) {
    int low = clamp(-(begin + 4 * i), 0, 4);
    int high = clamp(${name}_row_bytes() - (begin + 4 * i), 0, 4);
    if (low < high) {
      uint block = first + uint(i / ${per_block});
      uint outside = high - low == 4 ? 0u : ${name}_blocks[block]${word_i};
      ${name}_blocks[block]${word_i} = bitfieldInsert(outside, words[i] >> 8 * low, 8 * low, 8 * (high - low));
    }
  }
}
