// What a parent may ask of its worker.
export {
  startCpuProfile,
  startHeapProfile,
  stopCpuProfile,
  stopHeapProfile,
} from '#binding/profiling';
export { threadCpuUsage } from '#process/usage';
export { getHeapStatistics, takeSnapshot } from '#v8/index';
