function results = ConvolutionSideBySide(kernel, side, seconds)
  % Convolves a noise texture with each of Psychtoolbox's shader types, and with glconv. It checks each result
  % against conv2, times it, and shows it beside the noise.
  %
  %   ConvolutionSideBySide(KERNEL, SIDE, SECONDS) defaults to a 9 x 9 kernel, 512 pixels, and 2 s for each.
  if nargin < 1, kernel = magic(9) / sum(1:81); end
  if nargin < 2, side = 512; end
  if nargin < 3, seconds = 2; end
  InitializeMatlabOpenGL([], 0, 1);
  win = Screen('OpenWindow', max(Screen('Screens')), 0, [0 0 2 * side side], [], [], [], [], kPsychNeedFastBackingStore);
  closing = onCleanup(@() Screen('CloseAll'));
  noise = uint8(128 + 50 * randn(side));
  expected = conv2(double(noise), kernel, 'same');
  % The borders are left out, since conv2 pads with zeros.
  inside = length(kernel):side - length(kernel);

  results = [];
  for type = [0:3, NaN]
    texture = Screen('MakeTexture', win, noise);
    if isnan(type)
      name = 'glconv';
      pipeline = glconv.Pipeline(kernel);
      out = pipeline.prepare(win, texture);
      convolve = @() pipeline.transform(win, texture, out);
    else
      name = sprintf('Psychtoolbox, shader type %d', type);
      operator = CreateGLOperator(win, kPsychNeed32BPCFloat);
      % Psychtoolbox turns a kernel only top to bottom.
      Add2DConvolutionToGLOperator(operator, fliplr(kernel), [], 1, 1, 0, type);
      out = Screen('TransformTexture', texture, operator);
      convolve = @() Screen('TransformTexture', texture, operator, [], out);
    end
    ms = 1000 * timed(convolve, seconds);
    got = 255 * Screen('GetImage', out, [], [], 1, 1);
    difference = max(max(abs(got(inside, inside) - expected(inside, inside))));
    fprintf('%-30s %9.3f ms, off by at most %.2g levels\n', name, ms, difference);
    results = [results, struct('name', name, 'ms', ms, 'difference', difference)];
    Screen('DrawTexture', win, texture, [], [0 0 side side]);
    Screen('DrawTexture', win, out, [], [side 0 2 * side side]);
    Screen('Flip', win);
  end
end

function each = timed(work, seconds)
  glFinish();
  start = GetSecs();
  count = 0;
  while GetSecs() - start < seconds
    work();
    glFinish();
    count = count + 1;
  end
  each = (GetSecs() - start) / count;
end
