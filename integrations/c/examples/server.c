// Prints the sea's height above each point, as a server finds it.
//
// server RECIPE SECONDS X Z [X Z ...]

#include <stdio.h>
#include <stdlib.h>

#include "eddyline.h"

static void check(EddylineStatus status) {
    if (status != EDDYLINE_STATUS_OK) {
        fprintf(stderr, "%s\n", eddyline_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(int count, char **words) {
    if (count < 5 || count % 2 == 0) {
        fputs("usage: server RECIPE SECONDS X Z [X Z ...]\n", stderr);
        return EXIT_FAILURE;
    }
    EddylineRecipe *recipe;
    EddylineSea *sea;
    double level;
    check(eddyline_recipe_load(words[1], &recipe));
    check(eddyline_sea_new(recipe, &sea));
    check(eddyline_sea_level(sea, &level));
    eddyline_recipe_free(recipe);

    for (int word = 3; word < count; word += 2) {
        const double point[2] = {atof(words[word]), atof(words[word + 1])};
        EddylineWater water;
        check(eddyline_sea_query(sea, atof(words[2]), point, 2, &water, 1));
        printf("%.5f\n", level + water.height);
    }
    eddyline_sea_free(sea);
    return EXIT_SUCCESS;
}
