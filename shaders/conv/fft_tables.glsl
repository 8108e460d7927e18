// What is fixed for a kernel. Wide is the type that the transform works in.
layout(std430, binding = TABLES_BINDING) readonly restrict buffer tables {
  // The transform's error follows three levels, each times its factor, and is never taken for less than the floor.
  Wide of_input_mean, of_input_rms, of_output_peak, error_floor;
  // The error that the rule allows for each unit of a sum's size, of the largest value under its kernel, and
  // of its sum of magnitudes. The last is 0 where that part of the rule does not apply.
  Wide per_size, per_peak, per_magnitude;
  // What rounding to integers allows besides, and the size below which sums of integers are exact.
  Wide slack, exact_below;
  // The highest exponent that cannot overflow in a transform.
  Wide highest_grade;
  // It is 0 if any weight is negative.
  Wide lightest_weight;
  Wide witness_count;
  // The heaviest taps: column, row, weight and plane.
  Wide4 witnesses[MOST_WITNESSES];
  Wide2 twiddles[SIDE];
  // The weights follow the spectrum, two to a number. Taps of several planes have a spectrum for each, and then
  // two numbers for each: its factors for the mean and the rms, and its heaviest weight.
  Wide2 spectrum[];
};
