function list = devices()
  % GLCONV.DEVICES  Lists every GL device that opens, and then the CPU.
  %
  %   list = glconv.devices() is a struct array with the fields index, kind, description and driver.
  %
  %   See also GLCONV.TUNE, GLCONV.PIPELINE.
  list = glconv.internal('devices');
end
