export const nodeKeys = {};
