// Places the nodes of a small graph: joined ones near each other, none on top of another, old ones nearly where they were.

export const LENGTH = innerWidth < 600 ? 85 : 135;
const GAP = 14;
const ROUNDS = 260;

/** A node has `x`, `y`, `width`, `height`, and `placed` if the visitor has seen it. `aspect` is that of the frame. */
export function arrange(nodes, edges, aspect) {
  const pairs = nodes.flatMap((a, place) => nodes.slice(place + 1).map((b) => [a, b]));
  const squeeze = [1 / aspect, aspect].map((share) => 0.012 * share ** 0.8);

  function push(a, b, x, y) {
    const [easeA, easeB] = [a, b].map((node) => (node.placed ? 0.35 : 1));
    [a.x, a.y, b.x, b.y] = [a.x - x * easeA, a.y - y * easeA, b.x + x * easeB, b.y + y * easeB];
  }

  function pushApart(a, b, force) {
    const distance = Math.hypot(b.x - a.x, b.y - a.y) || 1;
    push(a, b, ((b.x - a.x) / distance) * force(distance), ((b.y - a.y) / distance) * force(distance));
  }

  function separate([a, b]) {
    const x = (a.width + b.width) / 2 + GAP - Math.abs(b.x - a.x);
    const y = (a.height + b.height) / 2 + GAP - Math.abs(b.y - a.y);
    if (x <= 0 || y <= 0) return false;
    if (x < y) push(a, b, (b.x < a.x ? -1 : 1) * (x / 2 + 1), 0);
    else push(a, b, 0, (b.y < a.y ? -1 : 1) * (y / 2 + 1));
    return true;
  }

  for (let round = 0; round < ROUNDS; round++) {
    const heat = 1 - round / ROUNDS;
    for (const [a, b] of pairs) pushApart(a, b, (distance) => heat * Math.min(12, (5 * LENGTH ** 2) / distance ** 2));
    for (const [a, b] of edges) pushApart(a, b, (distance) => heat * (LENGTH - distance) * 0.14);
    for (const node of nodes) [node.x, node.y] = [node.x * (1 - heat * squeeze[0]), node.y * (1 - heat * squeeze[1])];
    if (heat < 0.6) pairs.forEach(separate);
  }
  for (let round = 0; round < ROUNDS && pairs.filter(separate).length; round++);
}
