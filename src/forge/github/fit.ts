const MOST = 65_536;
const NOTE = '\n\n… cut to fit GitHub’s limit.\n\n';

/** A body that GitHub accepts. It loses whole lines, so no code span is opened, and keeps its closing marker. */
export function fitBody(body: string): string {
  if (body.length <= MOST) return body;
  const last = body.trimEnd().split('\n').at(-1) ?? '';
  const marker = last.startsWith('<!--') && last.length < MOST / 2 ? last : '';
  const end = body.lastIndexOf('\n', MOST - NOTE.length - marker.length);
  return body.slice(0, Math.max(end, 0)) + NOTE + marker;
}

export const fitTitle = (title: string): string => [...title].slice(0, 256).join('');
