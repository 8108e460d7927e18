%!test # a kernel acts as it is written, on every channel and plane
%! rand('state', 2);
%! K = [1 2 3 4; 0 -5 0 0; 7 0 0 -1];
%! for lengths = {[37 51], [37 51 3], [20 30 9], [20 30 3 2], [20 30 1 2], [1 40]}
%!   A = rand(lengths{1});
%!   assert(glconv.Pipeline().convolve(K, 'border', 'zero').apply(A), convn(A, K, 'same'), 1e-12);
%!   assert(glconv.Pipeline(['convolve(in, ' mat2str(K) ', border=zero)']).apply(A), convn(A, K, 'same'), 1e-12);
%! end

%!test # the third dimension is Z under a 3-D kernel
%! A = rand(12, 10, 3);
%! K = rand(3, 2, 3);
%! assert(glconv.Pipeline().convolve(K, 'border', 0).apply(A), convn(A, K, 'same'), 1e-12);

%!test # x counts columns, and y rows
%! assert(glconv.Pipeline('10 * y + x').apply(zeros(2, 3)), [0 1 2; 10 11 12]);

%!test # classes
%! A = uint8([10 200; 30 40]);
%! assert(glconv.Pipeline('255 - in').apply(A), 255 - A);
%! assert(glconv.Pipeline('in - 100').apply(A), single(A) - 100);
%! assert(glconv.Pipeline('in - 100', 'OutputClass', 'uint8').apply(A), A - 100);
%! glconv.Pipeline('in').prepare([1 2], 'int8');
%! assert(glconv.Pipeline('in').apply(int8([-5 7])), int16([-5 7]));
%! assert(glconv.Pipeline('convert(in, f16)').apply([0.5 1/3]), single([0.5 1365/4096]));

%!test # further inputs, parameters and several outputs
%! p = glconv.Pipeline('flat = input(); gain = parameter(2, low=0, high=9); even = gain * in / flat; level = mean(in); even, level');
%! assert({p.inputs, p.outputs, p.parameters}, {{'in', 'flat'}, {'even', 'level'}, struct('gain', 2)});
%! [even, level] = p.apply([2 4 6], 'flat', [1 2 4], 'gain', 3);
%! assert({even, level}, {[6 6 4.5], 4});
%! fail("p.set('gain', 1, 'gian', 2)", "no parameter 'gian'");
%! assert(p.parameters.gain, 3);
%! fail('p.apply(1)', "lacks the input 'flat'");
%! assert(glconv.Pipeline(p.text).apply([2 4 6], 'flat', [1 2 4]), even);

%!test # alpha
%! A = cat(3, [1 0], [1 0]);
%! assert(glconv.Pipeline([1 1] / 2, 'Alpha', true).apply(A)(1, 1, :)(:), [1; 0.5]);
%! assert(glconv.Pipeline([1 1] / 2).apply(A)(1, 1, :)(:), [0.5; 0.5]);

%!test # after prepare, calls set nothing up
%! p = glconv.Pipeline('s = parameter(1, low=0.5, high=1.5); gaussian(in, sigma=s)', 'Device', 'gl');
%! p.prepare([30 40], 'single');
%! before = p.counters;
%! assert(before.validations > 0);
%! for s = linspace(0.5, 1.5, 20)
%!   p.apply(rand(30, 40, 'single'), 's', s);
%! end
%! assert(p.counters, before);
%! assert(! strncmp(p.lastRun.variant, 'cpu/', 4));

%!test # clear all is safe, with threads running and a GL device open
%! script = ['A = rand(300); p = glconv.Pipeline(ones(3), "Device", "gl"); p.apply(single(A)); glconv.conv2(A, rand(9));' ...
%!           'clear all; clear -f; pause(0.2); q = glconv.Pipeline("in + 1"); printf("%d", glconv.conv2(q.apply(1), 3))'];
%! [status, output] = system(sprintf("octave-cli --norc --quiet --no-history --path '%s' --eval '%s'", ...
%!                                   fileparts(fileparts(which('glconv.tune'))), script));
%! assert({status, output}, {0, '6'});

%!error <formula:1:1: there is no function 'gausian'> glconv.Pipeline('gausian(in, 2)')
%!error id=glconv:invalidArgument glconv.Pipeline('in', 'Colour', 1)
%!error <has to be real> glconv.Pipeline('in').apply(1i)
%!error <the image is empty> glconv.Pipeline('in').apply([])
%!error <rows by columns> glconv.Pipeline('in').apply(ones(2, 2, 2, 2, 2))
