package dev.galena.server.query;

import dev.galena.lifecycle.CubeProfile;
import dev.galena.lifecycle.SegmentListing;
import dev.galena.model.CubeDefinition;
import dev.galena.model.Grants;
import dev.galena.model.Model;
import dev.galena.query.Queryable;
import dev.galena.query.execute.ReaderView;
import dev.galena.server.auth.User;
import dev.galena.server.project.ReloadingProject;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * What a user may learn of the project other than by SQL. With {@code access} in the model, a reader is <i>limited</i>:
 * sizes, totals, jobs, advice and the model's faults all come from rows or names that may be kept from them.
 */
public record Visibility(ReloadingProject project, QueryService queries) {
    public boolean isLimited(User user) {
        return !queries.asker(user).operator() && project.model().access().isPresent();
    }

    public void requireUnlimited(User user) {
        if (isLimited(user)) {
            throw new GalenaException(ErrorCode.FORBIDDEN, "Under access rules, only an operator may see this.");
        }
    }

    /** Whether the user may read every row and column of every table. */
    public boolean readsEverything(User user) {
        if (!isLimited(user)) {
            return true;
        }
        try (ReloadingProject.Lease lease = project.lease()) {
            return grants(user, lease).map(Grants::coverEverything).orElse(true);
        }
    }

    private static Optional<Grants> grants(User user, ReloadingProject.Lease lease) {
        Model model = lease.workspace().model();
        return model.access()
                .map(access -> new Grants(
                        model,
                        access,
                        user.name(),
                        user.groups(),
                        lease.workspace().engine().dialect()));
    }

    /** The cubes that the user may read. */
    public List<CubeDefinition> cubes(User user) {
        if (!isLimited(user)) {
            return project.model().cubes();
        }
        try (ReloadingProject.Lease lease = project.lease()) {
            Optional<Grants> grants = grants(user, lease);
            return lease.workspace().model().cubes().stream()
                    .filter(cube -> grants.stream().allMatch(own -> own.cubes().contains(cube.name())))
                    .toList();
        }
    }

    /** A cube that the user may not read is one that does not exist. */
    public CubeDefinition requireCube(User user, String name) {
        return Model.requireCube(cubes(user), name);
    }

    /** A cube's profile. That of a limited reader has only their dimensions and measures, and no join conditions, cuboids or sizes. */
    public CubeProfile profile(User user, Supplier<CubeProfile> whole) {
        CubeProfile cube = reading(user, whole);
        if (!isLimited(user)) {
            return cube;
        }
        Queryable view = view(user, cube.definition().name());
        return new CubeProfile(
                cube.definition(),
                cube.dimensions().stream()
                        .filter(dimension -> view.columns().stream()
                                .anyMatch(column -> Sql.sameName(column.name(), dimension.name())))
                        .toList(),
                cube.storedMeasures().stream()
                        .filter(stored -> view.measures().stream()
                                .anyMatch(measure -> measure.name().equals(stored.name())))
                        .toList(),
                cube.tables().stream()
                        .map(table -> new CubeProfile.StarTable(table.alias(), table.table(), table.parents(), ""))
                        .toList(),
                List.of(),
                cube.listing().withTimesOnly(),
                cube.freshness(),
                0,
                0);
    }

    public SegmentListing segments(User user, Supplier<SegmentListing> whole) {
        SegmentListing listing = reading(user, whole);
        return isLimited(user) ? listing.withTimesOnly() : listing;
    }

    /** A cube's view, as the user's queries see it. */
    public Queryable view(User user, String cube) {
        Queryable view = queries.queryables(user).stream()
                .filter(table -> table.cube() && Sql.sameName(table.name(), cube))
                .findFirst()
                .orElseThrow(() -> new GalenaException(ErrorCode.CONFLICT, "The model has just changed. Try again."));
        view.fault().ifPresent(fault -> {
            throw fault;
        });
        return view;
    }

    /** Reads something of the source. Its error may quote a file or a row. */
    public <T> T reading(User user, Supplier<T> work) {
        try {
            return work.get();
        } catch (GalenaException fault) {
            throw isLimited(user) ? ReaderView.withoutDetails(fault) : fault;
        }
    }
}
