import { environmentFiles, flagValue } from '@k0sway/config';
import { PATHS } from '../../kube/paths.js';
import { recordText } from '../../observe/record.js';
import type { Run, StepOf } from '../context.js';
import { footprintOf } from '../../declare/footprint.js';
import { linesOf } from '../../host/sections.js';

export async function leaveEtcd(run: Run, { host, action }: StepOf<'leave-etcd'>): Promise<void> {
  if (host) {
    const target = run.target(host);
    run.api.remove(target.host);
    run.controllers.delete(target);
  }
  await run.api.k0s(['etcd', 'leave', `--peer-address=${action.address}`], { tolerate: /peer not found/i });
}

export async function deleteNode(
  { api }: Run,
  { action: { node, controller } }: StepOf<'delete-node'>,
): Promise<void> {
  const collections = controller ? [PATHS.nodes, PATHS.controlNodes, PATHS.etcdMembers] : [PATHS.nodes];
  await Promise.all(collections.map((path) => api.delete(`${path}/${encodeURIComponent(node)}`)));
}

/** Works from what the host really has, whatever the file says of it now. */
export async function reset(run: Run, { host, action }: StepOf<'reset'>): Promise<void> {
  const target = run.target(host);
  const { unit, record, machine, directories } = target.facts;
  const { role, service, paths: standing, sqlite, binary, files } = footprintOf(target);
  // k0s would take a link for the directory, and remove only that.
  const dataDir = directories.data?.realPath ?? standing.dataDir;
  const kubeletRootDir = directories.kubelet?.realPath ?? standing.kubeletRootDir;
  const ownKubeletRoot = standing.kubeletRootDir !== `${standing.dataDir}/kubelet`;
  const criSocket = flagValue(unit?.flags ?? target.host.flags, 'cri-socket');
  const environment = environmentFiles(machine.init ?? 'systemd', service, {}).map(({ path }) => path);
  const { format, id, nodeName, paths, derived } = target.record;

  run.api.remove(target.host);
  run.controllers.delete(target);
  const { sections } = await run.shell(target).run(
    'reset',
    {
      RECORD: recordText({
        ...(record ?? target.record),
        role,
        managed: [],
        phase: 'resetting',
        paths: standing,
      }),
      SERVICE: service,
      BINARY: standing.binary,
      DATA_DIR: standing.dataDir,
      KUBELET_ROOT_DIR: standing.kubeletRootDir,
      CONFIG: standing.config,
      SQLITE: sqlite,
      RESET_ARGUMENTS: [
        `--data-dir=${dataDir}`,
        ...(ownKubeletRoot ? [`--kubelet-root-dir=${kubeletRootDir}`] : []),
        ...(criSocket ? [`--cri-socket=${criSocket}`] : []),
      ],
      FILES: [...environment, ...files],
      SHA256: binary,
      // The binary that is kept or staged for the next install stays ours.
      NEXT_RECORD:
        action.rebuilding &&
        recordText({
          format,
          id,
          phase: 'installing',
          role: target.host.role,
          nodeName,
          paths,
          derived,
          binary: target.record.binary,
        }),
    },
    { timeoutMs: 1_500_000 },
  );
  const notice = (message: string): void =>
    run.session.emit({ type: 'notice', message: `${host}: ${message}` });
  if (sections.has('binary-kept') && !action.rebuilding)
    notice(`${standing.binary} is not one that we put there, and was kept.`);
  for (const path of linesOf(sections.get('links')))
    notice(`${path}, to which k0s had a link or a mount, was kept as it is.`);
  if (sections.has('backups-kept')) notice('the backups in /var/lib/k0sway/backups were kept.');
}
