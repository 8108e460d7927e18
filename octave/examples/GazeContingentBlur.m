function GazeContingentBlur(frames)
  % A picture that is sharp where the mouse is, which stands in for an eye tracker, and ever more blurred away from
  % there. A click ends it.
  %
  %   GazeContingentBlur(FRAMES) ends after so many frames at the latest.
  if nargin < 1, frames = Inf; end
  [win, rect] = Screen('OpenWindow', max(Screen('Screens')), 0, [], [], [], [], [], kPsychNeedFastBackingStore);
  closing = onCleanup(@() Screen('CloseAll'));

  scene = Screen('OpenOffscreenWindow', win, 128, rect);
  Screen('DrawDots', scene, rand(2, 4000) .* rect(3:4)', 12, 255 * rand(3, 4000), [], 0);

  pipeline = glconv.Pipeline('gx = parameter(0); gy = parameter(0); gaze_blur(in, gx, gy, radius=60, slope=0.03)', ...
                             'Channels', 3, 'OutputClass', 'uint8');
  shown = pipeline.prepare(win, scene);

  frame = 0;
  buttons = false;
  while frame < frames && ~any(buttons)
    [x, y, buttons] = GetMouse(win);
    pipeline.transform(win, scene, shown, 'gx', x, 'gy', y);
    Screen('DrawTexture', win, shown);
    Screen('Flip', win);
    frame = frame + 1;
  end
end
