/** Copying, links into folded entries, and reloading while the night is open. The page reads well without it. */
export const SCRIPT = `
const reveal = (hash) => {
  const target = document.getElementById(hash.slice(1));
  for (let node = target; node; node = node.parentElement) if (node.tagName === 'DETAILS') node.open = true;
  target?.scrollIntoView();
};
if (performance.getEntriesByType('navigation')[0]?.type !== 'reload') reveal(location.hash);

addEventListener('click', async ({ target }) => {
  const link = target.closest('a[href^="#"]');
  if (link) reveal(link.hash);
  const button = target.closest('.command button');
  if (!button) return;
  const code = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = 'Copied';
  } catch {
    getSelection().selectAllChildren(code);
    button.textContent = 'Selected';
  }
  setTimeout(() => (button.textContent = 'Copy'), 1500);
});

const isBeingRead = () => document.querySelector('details[open]:not(.file)') || !getSelection().isCollapsed;
if ('live' in document.body.dataset) setInterval(() => isBeingRead() || location.reload(), 15000);
`;
