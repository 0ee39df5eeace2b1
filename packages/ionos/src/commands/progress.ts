import type { Output } from '@k0sway/plugin-kit';
import type { NodePoolEvent } from '../events.js';

const WRITING = { create: 'Creating', update: 'Updating', delete: 'Deleting' };

/** One line for each change of state. On a terminal, a last line counts the time in that state. */
export async function showProgress(output: Output): Promise<(event: NodePoolEvent) => void> {
  const draw = await liveLine(output);
  let last = { line: '', since: 0 };
  return (event) => {
    switch (event.type) {
      case 'answered':
        return output.debug(`${event.request}: ${event.status}`);
      case 'retrying':
        return output.warn(`Trying again in ${Math.ceil(event.delayMs / 1000)}s. ${event.reason}`);
      case 'writing':
        return output.note(`${WRITING[event.action]} ${event.pool}`);
      case 'state': {
        const line = `  ${event.pool}: ${event.state}`;
        if (line !== last.line) {
          last = { line, since: performance.now() };
          output.note(line);
        }
        const seconds = Math.round((performance.now() - last.since) / 1000);
        return draw?.(`  waiting, ${Math.floor(seconds / 60)}m${seconds % 60}s`);
      }
    }
  };
}

async function liveLine(output: Output): Promise<((text: string) => void) | undefined> {
  const { stderr, env } = output.terminal;
  if (!stderr.isTTY || env.TERM === 'dumb') return undefined;
  const { createLogUpdate } = await import('log-update');
  const draw = createLogUpdate(stderr, { showCursor: true });
  output.beforeWrite = () => draw.clear();
  return draw;
}
