function contrast = FilteredNoise(frames)
  % Band-pass noise that is new on every frame, while its scale swells and shrinks. The noise is made and filtered
  % on the graphics card, and brought to a fixed mean and RMS contrast there.
  %
  %   FilteredNoise(FRAMES) runs for 600 frames by default. It returns the last one's standard deviation.
  if nargin < 1, frames = 600; end
  win = Screen('OpenWindow', max(Screen('Screens')), 128, [], [], [], [], [], kPsychNeedFastBackingStore);
  closing = onCleanup(@() Screen('CloseAll'));

  pipeline = glconv.Pipeline(strjoin({
    'seed = parameter(0)'
    'sigma = parameter(2.5, low=2.1, high=3)'
    'white = noise(in, seed=seed)'
    'band = gaussian(white, sigma=sigma, border=wrap) - gaussian(white, sigma=2 * sigma, border=wrap)'
    '0.5 + 0.15 * band / sqrt(mean(band * band))'}, '; '));
  % The texture gives only the size.
  blank = Screen('MakeTexture', win, zeros(400, 500));
  patch = pipeline.prepare(win, blank);

  for frame = 1:frames
    pipeline.transform(win, blank, patch, 'seed', frame, 'sigma', 2.55 + 0.44 * sin(frame / 30));
    Screen('DrawTexture', win, patch);
    Screen('Flip', win);
  end
  last = Screen('GetImage', patch, [], [], 1, 1);
  contrast = std(last(:));
end
