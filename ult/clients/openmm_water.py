"""Compares OpenMM's forces and steps on OpenCL with those of its reference platform.

Run it as `gantry run -- python ult/clients/openmm_water.py`.
"""

import numpy as np
import openmm  # type: ignore[import-not-found, import-untyped, unused-ignore]
from openmm import app


def main() -> None:
    """Raise `AssertionError` unless a box of water behaves alike on both platforms."""
    field = app.ForceField("tip3p.xml")
    model = app.Modeller(app.Topology(), [])
    model.addSolvent(field, boxSize=openmm.Vec3(2.2, 2.2, 2.2))
    for method in (app.NoCutoff, app.CutoffPeriodic, app.PME):
        system = field.createSystem(model.topology, nonbondedMethod=method)
        results = []
        for name, properties in (
            ("Reference", {}),
            ("OpenCL", {"Precision": "single"}),
            ("OpenCL", {"Precision": "double"}),
        ):
            integrator = openmm.VerletIntegrator(0.001)
            platform = openmm.Platform.getPlatformByName(name)
            context = openmm.Context(system, integrator, platform, properties)
            context.setPositions(model.positions)
            context.applyConstraints(1e-6)
            integrator.step(3)
            state = context.getState(forces=True, velocities=True)
            pair = (state.getForces(asNumpy=True), state.getVelocities(asNumpy=True))
            results.append([it.value_in_unit(it.unit) for it in pair])
        for result in results[1:]:
            for found, wanted in zip(result, results[0], strict=True):
                error = np.linalg.norm(found - wanted) / np.linalg.norm(wanted)
                assert error < 2e-3, (method, error)
    print(f"Stepped {system.getNumParticles()} atoms correctly by three methods")


if __name__ == "__main__":
    main()
