import { format } from 'node:util';

const STORY_MS = 900_000;

/** One test, for scenes that each go on from where the last one ended. A failure names its scene. */
export function story(title, tell) {
  describe(title, () => {
    const scenes = [];
    const scene = (name, play) => scenes.push({ name, play });
    scene.each = (rows) => (name, play) => {
      for (const row of rows) scene(format(name, row[0]), () => play(...row));
    };
    tell(scene);
    test(
      'from start to end',
      async () => {
        for (const { name, play } of scenes) {
          try {
            await play();
          } catch (cause) {
            throw new Error(`In the scene: ${name}`, { cause });
          }
        }
      },
      STORY_MS,
    );
  });
}
