#include "engine/fluid.h"

#include <simgrid/kernel/routing/NetZoneImpl.hpp>
#include <simgrid/s4u.hpp>
#include <simgrid/version.h>

#include <cmath>
#include <deque>
#include <list>

namespace s4u = simgrid::s4u;
namespace routing = simgrid::kernel::routing;

struct PdTransfer {
    s4u::CommPtr comm;
    void *owner;
    std::list<PdTransfer>::iterator place;
};

struct PdFluid {
    std::vector<s4u::Link *> links; // made on first use
    std::list<PdTransfer> open;
    std::deque<void *> ended;
};

namespace
{

// SimGrid counts whole units, and a chunk need not be a whole number of bytes.
constexpr double units_per_byte = 1024;

// Answers every question about a route with the links staged for the transfer being started.
class StagedZone : public routing::NetZoneImpl
{
  public:
    explicit StagedZone(const std::string &name) : NetZoneImpl(name)
    {
    }
#if SIMGRID_VERSION < 40000
    // SimGrid 4 renamed these.
    s4u::Host *add_host(const std::string &name, const std::vector<double> &speeds)
    {
        return create_host(name, speeds);
    }
    s4u::Link *add_link(const std::string &name, const std::vector<double> &bandwidths)
    {
        return create_link(name, bandwidths);
    }
#endif
    std::vector<simgrid::kernel::resource::StandardLinkImpl *> staged;

    void get_local_route(const routing::NetPoint * /*from*/, const routing::NetPoint * /*to*/,
                         routing::Route *route, double * /*latency*/) override
    {
        route->link_list_ = staged;
    }

    void get_graph(const s_xbt_graph_t * /*graph*/,
                   std::map<std::string, xbt_node_t, std::less<>> * /*nodes*/,
                   std::map<std::string, xbt_edge_t, std::less<>> * /*edges*/) override
    {
    }
};

struct Solver {
    s4u::Engine *engine = nullptr;
    StagedZone *routes = nullptr;
    StagedZone *link_store = nullptr; // never sealed, so that it can make links at any time
    s4u::Host *host = nullptr;
    // While this set is not empty, Engine::run returns after one step of the solver.
    std::set<s4u::Activity *> vetoed{nullptr};
    std::vector<s4u::Link *> spare_links;
    std::vector<s4u::CommPtr> cancelled; // SimGrid touches them again in its next step
    size_t links_made = 0;
    PdFluid *running = nullptr;
};

Solver *solver = nullptr; // SimGrid allows one engine a process, and never a second

void on_completion(const s4u::Activity &activity)
{
    auto *transfer = activity.get_data<PdTransfer>();
    if (transfer != nullptr) {
        solver->running->ended.push_back(transfer);
    }
}

void start_solver()
{
    solver = new Solver;
    xbt_log_control_set("root.thres:error");
    solver->engine = new s4u::Engine("paddock");
    // The defaults model TCP, which more than doubles a short transfer.
    s4u::Engine::set_config("network/model:CM02");
    s4u::Engine::set_config("network/crosstraffic:0");
    s4u::Engine::set_config("network/TCP-gamma:0");
    solver->routes = new StagedZone("routes");
#if SIMGRID_VERSION >= 40000
    // The first zone no longer becomes the root, which holds the models.
    solver->routes->set_parent(solver->engine->get_netzone_root()->get_impl());
#endif
    solver->host = solver->routes->add_host("host", {1.0});
    solver->link_store = new StagedZone("links");
    solver->link_store->set_network_model(solver->routes->get_network_model());
    solver->routes->seal();
    solver->engine->track_vetoed_activities(&solver->vetoed);
#if SIMGRID_VERSION < 33400
    s4u::Activity::on_completion_cb(on_completion);
#endif
}

// All fluids share SimGrid's clock, so only one has its transfers running.
void switch_to(PdFluid *fluid)
{
    if (solver == nullptr) {
        start_solver();
    }
    if (solver->running == fluid) {
        return;
    }
    if (solver->running != nullptr) {
        for (PdTransfer &transfer : solver->running->open) {
            transfer.comm->suspend();
        }
    }
    for (PdTransfer &transfer : fluid->open) {
        transfer.comm->resume();
    }
    solver->running = fluid;
}

s4u::Link *take_link()
{
    if (solver->spare_links.empty()) {
        return solver->link_store->add_link(std::to_string(solver->links_made++), {1.0})
            ->set_latency(0)
            ->seal();
    }
    s4u::Link *link = solver->spare_links.back();
    solver->spare_links.pop_back();
    return link;
}

} // namespace

PdFluid *pd_fluid_new(int links)
{
    auto *fluid = new PdFluid;
    fluid->links.resize(static_cast<size_t>(links));
    return fluid;
}

void pd_fluid_free(PdFluid *fluid)
{
    while (!fluid->open.empty()) {
        pd_fluid_stop(fluid, &fluid->open.front());
    }
    for (s4u::Link *link : fluid->links) {
        if (link != nullptr) {
            solver->spare_links.push_back(link);
        }
    }
    if (solver != nullptr && solver->running == fluid) {
        solver->running = nullptr;
    }
    delete fluid;
}

PdTransfer *pd_fluid_start(PdFluid *fluid, const int *route, int hops, const double *bandwidth,
                           double bytes, void *owner)
{
    switch_to(fluid);
    solver->routes->staged.clear();
    for (int hop = 0; hop < hops; hop++) {
        s4u::Link *&link = fluid->links[static_cast<size_t>(route[hop])];
        if (link == nullptr) {
            link = take_link();
        }
        double wanted = bandwidth[route[hop]] * units_per_byte;
        if (link->get_bandwidth() != wanted) {
            link->set_bandwidth(wanted);
        }
        solver->routes->staged.push_back(link->get_impl());
    }
    PdTransfer &transfer = fluid->open.emplace_back();
    transfer.place = std::prev(fluid->open.end());
    transfer.owner = owner;
    transfer.comm = s4u::Comm::sendto_init(solver->host, solver->host);
    transfer.comm->set_data(&transfer);
#if SIMGRID_VERSION >= 33400
    // In 3.34 to 3.36 the signal of all transfers is an inline variable, and libpaddock, which
    // hides its symbols, would get a copy that SimGrid never fires.
    transfer.comm->on_this_completion_cb(on_completion);
#endif
    // A transfer of nothing would never start.
    transfer.comm->set_payload_size(
        static_cast<uint64_t>(std::max(1.0, std::round(bytes * units_per_byte))));
    transfer.comm->start();
    return &transfer;
}

double pd_fluid_stop(PdFluid *fluid, PdTransfer *transfer)
{
    switch_to(fluid);
    double left = transfer->comm->get_remaining() / units_per_byte;
    transfer->comm->set_data(nullptr);
    // A cancelled transfer would keep its share until the solver's next step.
    transfer->comm->suspend();
    transfer->comm->cancel();
    solver->cancelled.push_back(transfer->comm);
    fluid->open.erase(transfer->place);
    return left;
}

double pd_fluid_advance(PdFluid *fluid, double limit_s)
{
    switch_to(fluid);
    double start = s4u::Engine::get_clock();
    double end = start + limit_s;
    while (fluid->ended.empty() && s4u::Engine::get_clock() < end) {
        double before = s4u::Engine::get_clock();
        solver->engine->run_until(std::isinf(end) ? -1 : end);
        solver->cancelled.clear();
        if (s4u::Engine::get_clock() == before && end - before < 1e-9) {
            break; // closer than SimGrid's clock can tell
        }
    }
    return fluid->ended.empty() ? limit_s : std::min(limit_s, s4u::Engine::get_clock() - start);
}

void *pd_fluid_take_ended(PdFluid *fluid)
{
    if (fluid->ended.empty()) {
        return nullptr;
    }
    auto *transfer = static_cast<PdTransfer *>(fluid->ended.front());
    fluid->ended.pop_front();
    void *owner = transfer->owner;
    transfer->comm->set_data(nullptr);
    fluid->open.erase(transfer->place);
    return owner;
}
