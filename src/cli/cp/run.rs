//! Logs in to the hosts of a plan, and copies.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sessmux_core::{Caller, fan_out};
use sessmux_inventory::Host;
use sessmux_transport::copy::{Copier, Place, Target};
use sessmux_transport::{Error, Traffic};

use super::plan::{Plan, Side};
use crate::headless::Batch;

type Sources = Vec<(Side, Vec<PathBuf>)>;

pub(super) struct Run {
    pub(super) copier: Copier,
    batch: Batch,
    fanout: usize,
}

impl Run {
    pub(super) fn new(copier: Copier, caller: &Caller, plan: &Plan, fanout: usize) -> Self {
        Self { copier, batch: Batch::new(caller, plan.hosts()), fanout }
    }

    pub(super) async fn all(self: Arc<Self>, Plan { sources, target, path }: Plan) {
        if let Side::Many(hosts) = target {
            return self.scatter(sources, hosts, path).await;
        }
        let Some(place) = self.reach(target.host()).await else { return };
        self.report(self.gather(sources, &place, &path).await);
        place.close().await;
    }

    /// From any hosts to one machine.
    async fn gather(
        self: &Arc<Self>,
        sources: Sources,
        to: &Place,
        at: &Path,
    ) -> Result<(), Error> {
        let mut target = Target::new(to.clone(), at).await?;
        if sources.iter().any(|(side, _)| matches!(side, Side::Many(_))) {
            target.make_folder().await?;
        } else if count_paths(&sources) > 1 {
            target.require_folder()?;
        }
        let target = Arc::new(target);
        for (side, paths) in sources {
            let Side::Many(hosts) = side else {
                self.fetch(side.host(), &paths, &target).await;
                continue;
            };
            let (run, shared) = (self.clone(), Arc::new((paths, target.clone())));
            let mut jobs = fan_out(hosts, self.fanout, move |host| {
                let (run, shared) = (run.clone(), shared.clone());
                async move {
                    let (paths, target) = &*shared;
                    if let Some(folder) = run.report(target.inside(&host.name)) {
                        run.fetch(Some(&host), paths, &folder).await;
                    }
                }
            });
            while jobs.next().await.is_some() {}
        }
        Ok(())
    }

    async fn fetch(&self, host: Option<&Host>, paths: &[PathBuf], target: &Target) {
        if let Some(place) = self.reach(host).await {
            self.copier.copy(&place, paths, target).await;
            place.close().await;
        }
    }

    /// To many hosts. The sources are looked up once, so a missing one is reported once.
    async fn scatter(self: Arc<Self>, sources: Sources, hosts: Vec<Host>, path: PathBuf) {
        let is_several = count_paths(&sources) > 1;
        let mut reached = Vec::new();
        for (side, paths) in sources {
            if let Some(place) = self.reach(side.host()).await {
                let paths = self.copier.existing(&place, paths).await;
                reached.push((place, paths));
            }
        }
        let shared = Arc::new((reached, path));
        if shared.0.iter().any(|(_, paths)| !paths.is_empty()) {
            let (run, shared) = (self.clone(), shared.clone());
            let mut jobs = fan_out(hosts, self.fanout, move |host| {
                let (run, shared) = (run.clone(), shared.clone());
                async move {
                    if let Some(place) = run.reach(Some(&host)).await {
                        run.report(run.deliver(&shared.0, &place, &shared.1, is_several).await);
                        place.close().await;
                    }
                }
            });
            while jobs.next().await.is_some() {}
        }
        for (place, _) in Arc::into_inner(shared).unwrap_or_default().0 {
            place.close().await;
        }
    }

    async fn deliver(
        &self,
        sources: &[(Place, Vec<PathBuf>)],
        to: &Place,
        at: &Path,
        is_several: bool,
    ) -> Result<(), Error> {
        let target = Target::new(to.clone(), at).await?;
        if is_several {
            target.require_folder()?;
        }
        for (from, paths) in sources {
            self.copier.copy(from, paths, &target).await;
        }
        Ok(())
    }

    async fn reach(&self, host: Option<&Host>) -> Option<Place> {
        let Some(host) = host else { return Some(Place::local()) };
        let place = self.copier.unless_stopped(async {
            let Batch { connector, environment, dialogue } = &self.batch;
            Place::on(connector.connect(host, Traffic::Bulk, environment, dialogue).await?).await
        });
        self.report(place.await)
    }

    fn report<T>(&self, outcome: Result<T, Error>) -> Option<T> {
        outcome.map_err(|error| self.copier.fail(error)).ok()
    }
}

fn count_paths(sources: &Sources) -> usize {
    sources.iter().map(|(_, paths)| paths.len()).sum()
}
