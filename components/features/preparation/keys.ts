export const clusterKeys = {};
export const nodeKeys = {};
