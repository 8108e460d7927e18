%!function win = open_window(imaging)
%!  Screen('Preference', 'Verbosity', 0);
%!  Screen('Preference', 'SkipSyncTests', 2);
%!  Screen('Preference', 'VisualDebugLevel', 0);
%!  win = Screen('OpenWindow', 0, 0, [0 0 160 120], [], [], [], [], imaging);
%!endfunction

%!function image = drawn(win, texture)
%!  % As Screen shows it, from 0 to 1.
%!  rect = Screen('Rect', texture);
%!  canvas = Screen('OpenOffscreenWindow', win, 0, rect, 128);
%!  Screen('DrawTexture', canvas, texture, [], rect, 0, 0);
%!  image = Screen('GetImage', canvas, [], [], 1, 4);
%!  Screen('Close', canvas);
%!endfunction

%!function check(win, source, kernel)
%!  pipeline = glconv.Pipeline().convolve(kernel, 'border', 'wrap', 'color', 'keep_alpha');
%!  out = pipeline.transform(win, source);
%!  assert(! strncmp(pipeline.lastRun.variant, 'cpu/', 4));
%!  expected = drawn(win, source);
%!  expected(:, :, 1:3) = imfilter(expected(:, :, 1:3), kernel, 'conv', 'circular');
%!  assert(drawn(win, out), expected, 2e-5);
%!  Screen('Close', [source out]);
%!endfunction

%!shared win, K
%! pkg load image
%! rand('state', 3);
%! InitializeMatlabOpenGL([], 0);
%! win = open_window(kPsychNeedFastBackingStore);
%! K = [4 0 0; 1 2 0; 0 0 0; 0 0 0; 0 3 6] / 16;

%!test # every way that MakeTexture stores a matrix
%! for channels = 1:4
%!   for precision = 0:2
%!     for storage = {[0 0], [0 1], [0 2], [0 3], [1 0], [1 1], [2 0], [4 0]}
%!       for lengths = {[13 22], [16 16]}
%!         A = rand([lengths{1} channels]) * merge(precision > 0, 1, 255);
%!         check(win, Screen('MakeTexture', win, A, 0, storage{1}(1), precision, storage{1}(2)), K);
%!       end
%!     end
%!   end
%! end

%!test # the result is conv2's of the user's matrix, negative values included, and the source stays as it was
%! A = randn(24);
%! source = Screen('MakeTexture', win, A, 0, 0, 2);
%! name = Screen('GetOpenGLTexture', win, source);
%! out = glconv.Pipeline().convolve(K, 'border', 'zero').transform(win, source);
%! assert(Screen('GetImage', out, [], [], 1, 3), repmat(conv2(A, K, 'same'), 1, 1, 3), 1e-5);
%! assert(Screen('GetOpenGLTexture', win, source), name);

%!test # frames that are stored from the top, as those of movies are
%! for lengths = {[16 16], [10 18]}
%!   pixels = uint8(255 * rand([4 lengths{1}]));
%!   memory = moglmalloc(numel(pixels));
%!   moglputbuffer(pixels, memory, numel(pixels));
%!   frame = Screen('SetOpenGLTextureFromMemPointer', win, [], memory, lengths{1}(1), lengths{1}(2), 4, 1);
%!   check(win, frame, K);
%!   moglfree(memory);
%! end

%!test # offscreen windows, and a grey texture that was drawn into
%! for source = [arrayfun(@(bits) Screen('OpenOffscreenWindow', win, 40, [0 0 31 17], bits), [32 64 128]), ...
%!               Screen('MakeTexture', win, ones(17, 31))]
%!   Screen('FillOval', source, [255 100 0], [2 1 20 9]);
%!   check(win, source, K);
%! end

%!test # any texture may be the target, even the source
%! A = round(255 * rand(16, 16, 3));
%! invert = glconv.Pipeline('1 - in');
%! for flags = [0 1 4]
%!   source = Screen('MakeTexture', win, A, 0, flags);
%!   target = Screen('MakeTexture', win, zeros(16), 0, flags);
%!   assert(invert.transform(win, source, target), target);
%!   assert(255 * drawn(win, target)(:, :, 1:3), 255 - A, 1e-4);
%!   invert.transform(win, source, source);
%!   assert(255 * drawn(win, source)(:, :, 1:3), 255 - A, 1e-4);
%! end

%!test # further textures, several results, another size, and the result's class
%! first = Screen('MakeTexture', win, [0 51; 102 153; 204 255]);
%! second = Screen('MakeTexture', win, [1 2; 3 4; 5 6], 0, 0, 2, 1);
%! p = glconv.Pipeline('other = input(); product = in * other[0]; level = mean(in); product, level');
%! [product, level] = p.transform(win, first, 'other', second);
%! assert(drawn(win, product)(:, :, 2), [0 0.4; 1.2 2.4; 4 6], 1e-6);
%! assert(drawn(win, level)(1), 0.5, 1e-6);
%! assert(Screen('PixelSize', glconv.Pipeline('in', 'OutputClass', 'uint8').transform(win, first)), 32);

%!test # the gaze is where Screen's coordinates say, and no frame of 1,000 sets anything up
%! stripes = Screen('MakeTexture', win, 255 * repmat([0 1], 60, 45));
%! p = glconv.Pipeline(['gx = parameter(0); gy = parameter(0); s = parameter(0.1, low=0.1, high=1);' ...
%!                      'gaze_blur(gaussian(in, sigma=s), gx, gy, radius=4, slope=0.5)']);
%! out = p.prepare(win, stripes);
%! before = p.counters;
%! for frame = 1:1000
%!   p.transform(win, stripes, out, 'gx', 90 * rand(), 'gy', 60 * rand(), 's', 0.1 + 0.9 * rand());
%! end
%! assert(p.counters, before);
%! p.transform(win, stripes, out, 'gx', 70, 'gy', 10, 's', 0.1);
%! contrast = abs(diff(drawn(win, out)(:, :, 1), 1, 2));
%! assert([contrast(11, 71), contrast(50, 71), contrast(11, 20)], [1 0 0], 0.02);

%!test # Screen draws as before
%! Screen('BlendFunction', win, 'GL_SRC_ALPHA', 'GL_ONE_MINUS_SRC_ALPHA');
%! square = Screen('MakeTexture', win, 255 * rand(20));
%! pictures = {};
%! for filters = [false true]
%!   Screen('FillRect', win, [10 20 30]);
%!   if filters
%!     glconv.Pipeline(K).transform(win, square);
%!   end
%!   Screen('FillOval', win, [255 0 0 128], [5 5 90 60]);
%!   Screen('DrawTexture', win, square);
%!   pictures{end + 1} = Screen('GetImage', win, [], 'drawBuffer');
%! end
%! Screen('BlendFunction', win, 'GL_ONE', 'GL_ZERO');
%! assert(pictures{2}, pictures{1});

%!test # mistakes give errors, and leave the window open and no texture behind
%! p = glconv.Pipeline(K);
%! [source, closed] = deal(Screen('MakeTexture', win, ones(5)), Screen('MakeTexture', win, ones(5)));
%! wrong = Screen('MakeTexture', win, ones(6));
%! gabor = CreateProceduralGabor(win, 20, 20);
%! sampled = Screen('OpenOffscreenWindow', win, 0, [0 0 5 5], 32, 0, 4);
%! Screen('Close', closed);
%! open = Screen('Windows');
%! fail('p.transform(win, closed)', 'no open texture');
%! fail('p.transform(win, source, closed)', 'no open texture');
%! fail('p.transform(source, win)', 'no open onscreen window');
%! fail('p.transform(win, NaN)', 'no open texture');
%! fail('p.transform(win, source, wrong)', 'the result is 5x5');
%! fail('p.transform(win, source, sampled)', 'multisampled');
%! fail('p.transform(win, gabor)', 'procedural');
%! fail('p.prepare(win, source, source)', 'another output');
%! fail('glconv.Pipeline(K, "Variants", "none/such").transform(win, source)', 'none/such');
%! Screen('BeginOpenGL', win);
%! fail('p.transform(win, source)', 'EndOpenGL');
%! Screen('EndOpenGL', win);
%! assert(Screen('Windows'), open);

%!test # it works in the window that it is given, whichever context is current
%! p = glconv.Pipeline('1 - in');
%! source = Screen('MakeTexture', win, 51 * ones(8));
%! out = p.prepare(win, source);
%! before = p.counters;
%! other = open_window(0);
%! for leave = {"Screen('FillRect', other, 9);", "Screen('Close', other);", "Screen('AsyncFlipBegin', win); Screen('AsyncFlipEnd', win);"}
%!   eval(leave{1});
%!   p.transform(win, source, out);
%!   assert(drawn(win, out)(1), 0.8, 1e-6);
%!   assert(p.counters, before);
%! end

%!test # a pipeline outlives its window, and works in the next, with or without the imaging pipeline
%! p = glconv.Pipeline('1 - in');
%! for imaging = [0, kPsychNeedFastOffscreenWindows, 0, 0, 0, 0]
%!   source = Screen('MakeTexture', win, [0 55 255; 1 2 3]);
%!   Screen('DrawTexture', win, p.transform(win, source), [], [0 0 3 2], 0, 0);
%!   assert(Screen('GetImage', win, [0 0 3 2], 'drawBuffer')(:, :, 1), uint8([255 200 0; 254 253 252]));
%!   Screen('CloseAll');
%!   fail('p.transform(win, source)', 'no open onscreen window');
%!   win = open_window(imaging);
%! end
%! Screen('CloseAll');

%!test # the examples run
%! addpath(fullfile(fileparts(which('run_tests')), '..', 'examples'));
%! evalc('results = ConvolutionSideBySide([1 2 0; 0 0 0; 0 -1 3] / 5, 64, 0.01);');
%! assert([results.difference] < 0.01);
%! assert(FilteredNoise(3), 0.15, 0.01);
%! GazeContingentBlur(3);
%! assert(isempty(Screen('Windows')));
%! clear -global
