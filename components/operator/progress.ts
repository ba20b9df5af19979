/** Shown beside the resource while it is being updated. */
export const progress = (line: string): void => console.error(line);
