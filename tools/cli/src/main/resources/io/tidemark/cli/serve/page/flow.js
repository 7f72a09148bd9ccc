/** Each thing that jobs read or write, with those jobs. Only a topic joins its writers to its readers. */
function placesOf(jobs) {
  const places = new Map();
  for (const job of jobs) {
    for (const [side, list] of [['readers', job.reads], ['writers', job.writes]]) {
      for (const { kind, name } of list) {
        const id = JSON.stringify([kind, name, kind === 'topic' || side]);
        if (!places.has(id)) places.set(id, { kind, name, readers: new Set(), writers: new Set() });
        places.get(id)[side].add(job);
      }
    }
  }
  return [...places.values()];
}

/** Places of one kind between the same jobs make one group, so that hundreds of tables are one box. */
function groupsOf(jobs) {
  const groups = new Map();
  for (const place of placesOf(jobs)) {
    const [writers, readers] = [[...place.writers], [...place.readers]];
    const id = JSON.stringify([place.kind, writers.map(({ job }) => job), readers.map(({ job }) => job)]);
    if (!groups.has(id)) groups.set(id, { id, kind: place.kind, writers, readers, names: [] });
    groups.get(id).names.push(place.name);
  }
  return [...groups.values()];
}

/**
 * The pipeline's columns, upstream first: {id, role, jobs} for a stage, and else {id, role, groups}.
 * A group has the names of the jobs that it comes `from` and goes `to`, unless its place tells them.
 */
export function columnsOf(jobs) {
  const numbers = [...new Set(jobs.map(({ stage }) => stage))].sort((a, b) => a - b);
  const stages = numbers.map((number) => jobs.filter(({ stage }) => stage === number));
  const gaps = Array.from({ length: stages.length + 1 }, () => []);
  const unlessPlain = (own, beside) => (beside?.length === 1 && own.length === 1 && own[0] === beside[0] ? [] : own.map(({ job }) => job));
  for (const group of groupsOf(jobs)) {
    const { writers, readers } = group;
    const gap = !writers.length ? 0 : !readers.length ? stages.length : 1 + Math.max(...writers.map(({ stage }) => numbers.indexOf(stage)));
    gaps[gap].push({ ...group, from: unlessPlain(writers, stages[gap - 1]), to: unlessPlain(readers, stages[gap]) });
  }
  return gaps.flatMap((groups, gap) => {
    const role = gap === 0 ? 'sources' : gap === stages.length ? 'targets' : 'between';
    return [
      groups.length && { id: role === 'between' ? `before ${numbers[gap]}` : role, role, groups },
      gap < stages.length && { id: `stage ${numbers[gap]}`, role: 'stage', jobs: stages[gap] },
    ].filter(Boolean);
  });
}
