#include "contest.h"

#include "search.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void contest_enter(Contest *contest, PdPlan *plan, const char *format, ...)
{
    const PdAllreduceView *view = contest->view;
    const PdHost *host = view->host;
    int chunks = contest->request->chunks;
    if (plan != NULL && (chunks == 0 || chunks == host->plan_chunks(plan))) {
        contest->report->candidates++;
        double time_s = host->plan_time_under_s(host, contest->router, plan, view->group,
                                                view->bytes, contest->best_s);
        if (time_s < contest->best_s) {
            PdPlan *beaten = contest->best;
            contest->best = plan;
            contest->best_s = time_s;
            plan = beaten;
            va_list arguments;
            va_start(arguments, format);
            vsnprintf(contest->report->method, sizeof contest->report->method, format, arguments);
            va_end(arguments);
        }
    }
    host->plan_free(plan);
}

bool contest_goes_on(const Contest *contest, double fraction, const char *stage)
{
    const PdHost *host = contest->view->host;
    return host->progress(host, fraction, stage) || contest->best == NULL;
}

static void enter_policy(Contest *contest, const char *name, double fraction)
{
    const PdAllreduceView *view = contest->view;
    if (contest_goes_on(contest, fraction, name)) {
        contest_enter(contest,
                      view->host->plan_of_policy(view->host, name, view->group, view->bytes),
                      "the %s policy's plan", name);
    }
}

PdPlan *search_at_scale(const PdAllreduceView *view, const PdSynthesisRequest *request,
                        PdSynthesisReport *report)
{
    const PdHost *host = view->host;
    Contest contest = {.view = view,
                       .request = request,
                       .report = report,
                       .router = host->router_new(view->group->graph),
                       .bound_s = host->bound_s(view->group, view->bytes),
                       .best_s = INFINITY};
    /* The sooner a good plan is known, the more of the others lose without being simulated. */
    enter_policy(&contest, "hierarchical", 0);
    enter_pipelined_plans(&contest);
    enter_forests(&contest);
    enter_direct_plans(&contest);
    enter_policy(&contest, "halving-doubling", 0.94);
    enter_policy(&contest, "ring", 0.96);
    enter_policy(&contest, "tree", 0.98);
    host->router_free(contest.router);
    if (contest.best == NULL && request->chunks > 0) {
        host->refuse(host,
                     "no plan of %d chunks for %d GPUs has %d sends or fewer; ask for fewer "
                     "chunks, or allow more sends",
                     request->chunks, view->group->ranks, request->most_sends);
    } else if (contest.best == NULL) {
        host->refuse(host, "no plan can run: the links that are up do not join all GPUs");
    }
    return contest.best;
}
