import { run } from '@oclif/core';

/** Commands report their own failures. What arrives here never reached one. */
export async function main(argv: string[], root: string): Promise<void> {
  try {
    await run(argv, root);
  } catch (error) {
    const { reportStartFailure } = await import('./start-failure.js');
    process.exitCode = reportStartFailure(error, argv);
  }
}
