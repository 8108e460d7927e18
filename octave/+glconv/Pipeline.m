classdef Pipeline < handle
  % GLCONV.PIPELINE  Steps that are built once, and applied to many arrays or Screen textures.
  %
  %   p = glconv.Pipeline(FORMULA)      as in 'in - gaussian(in, sigma=3)'
  %   p = glconv.Pipeline(K)            a convolution by the matrix K, with the border replicated
  %   p = glconv.Pipeline(..., NAME, VALUE)
  %
  %   B = p.apply(A)                    filters an array
  %   out = p.transform(win, tex)       filters a Psychtoolbox texture into a new offscreen window
  %   p.transform(win, tex, out)        the same into that one again
  %   p.prepare(size(A), class(A))      compiles and validates now, so that no later call has to
  %   out = p.prepare(win, tex)         the same for textures like tex; it returns a target
  %   p.set('sigma', 3, 'gain', 2)      changes numbers that the formula declares with parameter()
  %   p.then(FORMULA)                   adds a step
  %   p.convolve(K, 'border', 'wrap')   adds a convolution, with the options that formulas have
  %
  %   apply and transform also take pairs of a name and a value. They give the formula's further inputs, and set
  %   its parameters as set does. A formula with several outputs gives several results.
  %
  %   An array is rows x columns x channels x planes. Of three dimensions, the third is the planes if it is longer
  %   than 4, or if a step is 3-D. Textures count from 0 to 1, and are filtered as they look when drawn.
  %
  %   Options:
  %     'Device'       for arrays: 'auto', 'cpu', 'gpu', 'gl', or an index from glconv.devices
  %     'OutputClass'  by default the array's, or 'single' where the result can leave its range. New offscreen
  %                    windows are 'single', 'half' or 'uint8'
  %     'Alpha'        whether the last of two or four channels is alpha: true for textures, false for arrays
  %     'Channels'     how many of the source texture's are filtered: 1 for grey, 2 with alpha, 3 for RGB
  %     'Effort'       'estimate', or 'measure' or 'exhaustive' to time the variants
  %     'Variants'     names of the variants that may be used
  %     'Missing'      what NaN does: 'spread', 'interpolate' or 'keep'
  %     'LinearLight'  true to decode sRGB first and encode it last
  %     'Verify'       true to compare every result with the reference
  %
  %   Properties: text, inputs, outputs, parameters, lastRun, counters.
  %
  %   See also GLCONV.CONV2, GLCONV.TUNE.

  properties (Access = private, Transient)
    id = 0;
  end

  properties (Dependent)
    text
    inputs
    outputs
    parameters
    lastRun
    counters
  end

  methods
    function self = Pipeline(step, varargin)
      self.id = glconv.internal('Pipeline', varargin{:});
      if nargin == 0
        return
      elseif isnumeric(step) || islogical(step)
        self.convolve(step);
      else
        self.then(step);
      end
    end

    function delete(self)
      glconv.internal('Pipeline.delete', self.id);
    end

    function self = then(self, varargin)
      glconv.internal('Pipeline.then', self.id, varargin{:});
    end

    function self = convolve(self, varargin)
      glconv.internal('Pipeline.convolve', self.id, varargin{:});
    end

    function set(self, varargin)
      glconv.internal('Pipeline.set', self.id, varargin{:});
    end

    function varargout = apply(self, varargin)
      [varargout{1:max(nargout, 1)}] = glconv.internal('Pipeline.apply', self.id, varargin{:});
    end

    function varargout = transform(self, varargin)
      [varargout{1:max(nargout, 1)}] = glconv.internal('Pipeline.transform', self.id, varargin{:});
    end

    function varargout = prepare(self, varargin)
      [varargout{1:nargout}] = glconv.internal('Pipeline.prepare', self.id, varargin{:});
    end

    function value = get.text(self)
      value = glconv.internal('Pipeline.get', self.id, 'text');
    end

    function value = get.inputs(self)
      value = glconv.internal('Pipeline.get', self.id, 'inputs');
    end

    function value = get.outputs(self)
      value = glconv.internal('Pipeline.get', self.id, 'outputs');
    end

    function value = get.parameters(self)
      value = glconv.internal('Pipeline.get', self.id, 'parameters');
    end

    function value = get.lastRun(self)
      value = glconv.internal('Pipeline.get', self.id, 'lastRun');
    end

    function value = get.counters(self)
      value = glconv.internal('Pipeline.get', self.id, 'counters');
    end

    function disp(self)
      fprintf('  glconv.Pipeline\n    %s\n', strrep(strtrim(self.text), sprintf('\n'), sprintf('\n    ')));
    end
  end
end
