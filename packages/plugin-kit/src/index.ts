export { Args, Flags } from '@oclif/core';
export { type FlagsOf, K0swayCommand } from './command.js';
export { asK0swayError, EXIT_CODES, reportFailure, usageError } from './failure.js';
export { configFlag, durationFlag, hostFlag } from './flags.js';
export { Output, type Screen, type Terminal } from './output.js';
export { type Block, type Line, plural, type Span, type Table, type Tone, toned } from './text.js';
