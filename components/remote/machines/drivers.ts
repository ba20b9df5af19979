import type { Vm } from "../../config/keys/machines";
import type { Driver } from "../../model/machines";
import { multipass } from "./multipass";

const drivers: Record<Vm["driver"], Driver> = { multipass };

export const driverOf = ({ driver }: Pick<Vm, "driver">): Driver => drivers[driver];
