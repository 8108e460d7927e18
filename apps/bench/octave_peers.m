function octave_peers(group)
  % Times the package beside Octave's own functions ('arrays'), or beside Psychtoolbox's best shader type
  % ('textures', which needs a display). Each time is the median of batches, which the two take in turns.
  pkg load image
  rand('state', 1);
  if strcmp(group, 'arrays')
    arrays();
  else
    textures();
  end
end

function ms = timed(calls, finish)
  counts = zeros(size(calls));
  for i = 1:numel(calls)
    batch(calls{i}, 2, finish);
    counts(i) = ceil(0.02 / batch(calls{i}, 1, finish));
  end
  for lap = 5:-1:1
    seconds(lap, :) = cellfun(@(call, count) batch(call, count, finish), calls, num2cell(counts));
  end
  ms = 1000 * median(seconds);
end

function each = batch(call, count, finish)
  start = tic();
  for i = 1:count
    result = call();
    % As in a frame. Without it, a renderer may skip what a later call overwrites.
    if ! isempty(finish)
      finish();
    end
  end
  each = toc(start) / count;
end

function ratio = compared(name, ours, peers, finish = [])
  ms = timed([{ours}, peers], finish);
  ratio = min(ms(2:end)) / ms(1);
  printf('%-44s %9.3f ms, peer %9.3f ms, %6.2fx\n', name, ms(1), min(ms(2:end)), ratio);
end

function summarize(name, ratios)
  printf('%s: %.2fx in geometric mean, worst %.2fx\n\n', name, exp(mean(log(ratios))), min(ratios));
end

function arrays()
  disp(version('-blas'));
  for kind = {'double', 'single'}
    for lengths = {[32 32], [128 128], [512 512], [1080 1920]}
      A = rand(lengths{1}, kind{1});
      name = sprintf('conv2 %dx%d %s', lengths{1}, kind{1});
      ratios = [];
      for side = [3 5 7 9 11 15 19 23 27 31]
        K = rand(side, kind{1});
        ratios(end + 1) = compared(sprintf('%s, %dx%d', name, side, side), @() glconv.conv2(A, K, 'same'), {@() conv2(A, K, 'same')});
      end
      summarize(name, ratios);
    end
  end
  photo = uint8(255 * rand(1080, 1920, 3));
  grey = photo(:, :, 1);
  volume = rand(128, 128, 64, 'single');
  [u, H, bell, cube] = deal(rand(17, 1), rand(5) / 12, fspecial('gaussian', 9, 2), rand(5, 5, 5, 'single'));
  A = double(grey);
  compared('conv2(u, v, A), 17 taps', @() glconv.conv2(u, u, A), {@() conv2(u, u, A)});
  compared('convn 128x128x64 single, 5x5x5', @() glconv.convn(volume, cube, 'same'), {@() convn(volume, cube, 'same')});
  compared('imfilter 1080p RGB uint8, 5x5', @() glconv.imfilter(photo, H), {@() imfilter(photo, H)});
  compared('imgaussfilt 1080p RGB uint8, sigma 2', @() glconv.imgaussfilt(photo, 2), {@() imfilter(photo, bell, 'replicate')});
  pipeline = glconv.Pipeline(bell);
  compared('Pipeline.apply, the same', @() pipeline.apply(photo), {@() imfilter(photo, bell, 'replicate')});
  compared('medfilt2 540x960 uint8, 3x3', @() glconv.medfilt2(grey(1:540, 1:960)), {@() medfilt2(grey(1:540, 1:960))});
  compared('medfilt2 540x960 uint8, 4x4', @() glconv.medfilt2(grey(1:540, 1:960), [4 4]), {@() medfilt2(grey(1:540, 1:960), [4 4])});
end

function call = transforming(win, image, kernels, type)
  channels = size(image, 3);
  operator = CreateGLOperator(win, kPsychNeed32BPCFloat);
  adding = merge(numel(kernels) == 1, @Add2DConvolutionToGLOperator, @Add2DSeparableConvolutionToGLOperator);
  evalc('adding(operator, kernels{:}, [], channels, channels, 0, type)');
  texture = Screen('MakeTexture', win, image);
  out = Screen('TransformTexture', texture, operator);
  call = @() Screen('TransformTexture', texture, operator, [], out);
end

function textures()
  Screen('Preference', 'Verbosity', 0);
  Screen('Preference', 'SkipSyncTests', 2);
  InitializeMatlabOpenGL([], 0, 1);
  win = Screen('OpenWindow', 0, 0, [0 0 320 240], [], [], [], [], kPsychNeedFastBackingStore);
  disp(Screen('GetWindowInfo', win).GLRenderer);
  for lengths = {[512 512 1], [480 640 3]}
    image = uint8(255 * rand(lengths{1}));
    for form = {'dense', 'gaussian', 'pair'}
      name = sprintf('%dx%dx%d %s', lengths{1}, form{1});
      ratios = [];
      for side = merge(strcmp(form{1}, 'pair'), [5 15 33 65], [3 5 9 15 21 31])
        % Psychtoolbox is given a Gaussian as a matrix, or as the pair that it is the product of.
        column = fspecial('gaussian', [side 1], side / 5);
        kernels = struct('dense', {{rand(side) / side ^ 2}}, 'gaussian', {{column * column'}}, 'pair', {{column, column'}}).(form{1});
        pipeline = glconv.Pipeline(merge(strcmp(form{1}, 'dense'), kernels{1}, column * column'));
        texture = Screen('MakeTexture', win, image);
        out = pipeline.prepare(win, texture);
        % Its unrolled types take minutes to compile for the largest kernels.
        types = merge(numel(kernels{1}) > 500, [0 1 3], 0:3);
        peers = arrayfun(@(type) transforming(win, image, kernels, type), types, 'UniformOutput', false);
        ratios(end + 1) = compared(sprintf('%s %d, %s', name, side, pipeline.lastRun(1).variant), ...
                                   @() pipeline.transform(win, texture, out), peers, @glFinish);
        Screen('Close');
      end
      summarize(name, ratios);
    end
  end
  Screen('CloseAll');
end
